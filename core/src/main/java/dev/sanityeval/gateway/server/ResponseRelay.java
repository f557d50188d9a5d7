package dev.sanityeval.gateway.server;

import dev.sanityeval.gateway.llm.ApiCodec;
import dev.sanityeval.gateway.llm.ApiError;
import dev.sanityeval.gateway.llm.ResponseDecoder;
import dev.sanityeval.gateway.llm.ResponseState;
import dev.sanityeval.gateway.trace.TraceWriter;
import dev.sanityeval.support.io.Redactor;
import dev.sanityeval.support.process.Ticker;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;

/**
 * Streams one successful response to the agent, and reads its usage and tool calls as it passes.
 */
final class ResponseRelay {
  private final ResponseDecoder decoder;
  private final UsageLedger.Charge charge;
  private final TraceWriter trace;
  private final BooleanSupplier trialEnded;
  private final Ticker ticker;
  private long lastByte;
  private long lastEvent;
  private boolean stalled;
  private boolean broken;
  private boolean finished;

  /**
   * @param trialEnded whether the trial is over; if so, a broken connection is not the provider's
   *     fault
   */
  ResponseRelay(
      ApiCodec codec,
      UsageLedger.Charge charge,
      TraceWriter trace,
      BooleanSupplier trialEnded,
      Ticker ticker) {
    decoder = new ResponseDecoder(codec);
    this.charge = charge;
    this.trace = trace;
    this.trialEnded = trialEnded;
    this.ticker = ticker;
    lastByte = ticker.nanos();
    lastEvent = lastByte;
  }

  /**
   * @param onFirstEvent runs at the first event that is not a keep-alive
   */
  void relay(UpstreamResponse reply, Caller.Sink sink, ResponseSource source, Runnable onFirstEvent)
      throws IOException {
    Redactor redactor = source.redactor();
    OutputStream agent;
    try (InputStream body = reply.body()) {
      agent = reply.begin(sink, redactor);
      try (OutputStream clean = redactor.into(agent)) {
        byte[] buffer = new byte[16 << 10];
        for (int read; (read = read(body, buffer)) >= 0; ) {
          // Decode before forwarding: an agent may answer a tool call before the stream ends.
          long before = decoder.events();
          decoder.accept(buffer, read);
          if (decoder.events() > before) {
            lastEvent = lastByte;
            if (before == 0) {
              onFirstEvent.run();
            }
          } else if (ticker.since(lastEvent).compareTo(source.idleTimeout()) > 0) {
            stalled = true;
            throw new IOException("nothing but keep-alives");
          }
          recordProgress();
          clean.write(buffer, 0, read);
        }
        decoder.finish();
        finished = true;
        recordProgress();
      }
    } finally {
      charge.finish(decoder.state());
    }
    agent.close();
  }

  private int read(InputStream body, byte[] buffer) throws IOException {
    try {
      int read = body.read(buffer);
      lastByte = ticker.nanos();
      return read;
    } catch (IOException e) {
      broken = !trialEnded.getAsBoolean();
      stalled = broken && e.getCause() instanceof TimeoutException;
      throw e;
    }
  }

  private void recordProgress() throws IOException {
    charge.update(decoder.state());
    decoder.state().takeCalls().forEach(call -> trace.called(call.id(), call.name(), call.input()));
  }

  CallOutcome outcome() {
    ResponseState state = decoder.state();
    Optional<ApiError> error = state.error();
    if (error.isPresent()) {
      return new CallOutcome.Failed(
              error.get().kind(200, Optional.empty()), "sent an error inside the stream")
          .quoting(error.get());
    }
    if (state.isComplete()) {
      return new CallOutcome.Answered();
    }
    if (stalled) {
      return new CallOutcome.Failed(
          ApiError.Kind.STALL, "sent no event for " + ticker.since(lastEvent).toSeconds() + " s");
    }
    if (!broken && !finished) {
      // Once a response has started, keep-alives may mean that the model is thinking.
      return decoder.events() > 0
          ? new CallOutcome.Interrupted(ticker.since(lastByte), true)
          : new CallOutcome.Interrupted(ticker.since(lastEvent), false);
    }
    // A body with no events may be a proxy's login page, or the site behind a wrong base_url.
    return new CallOutcome.Failed(ApiError.Kind.STREAM_ERROR, "did not finish its answer")
        .quoting(ApiError.ofText(decoder.text()));
  }
}
