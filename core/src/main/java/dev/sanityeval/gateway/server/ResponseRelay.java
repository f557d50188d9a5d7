package dev.sanityeval.gateway.server;

import dev.sanityeval.gateway.llm.ApiCodec;
import dev.sanityeval.gateway.llm.ApiError;
import dev.sanityeval.gateway.llm.ResponseDecoder;
import dev.sanityeval.gateway.llm.ResponseState;
import dev.sanityeval.gateway.trace.TraceWriter;
import dev.sanityeval.support.io.Redactor;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;

/** Streams one successful reply to the agent as it arrives, and reads it on the way. */
final class ResponseRelay {
  private final ResponseDecoder decoder;
  private final UsageLedger.Bill bill;
  private final TraceWriter trace;
  private final BooleanSupplier trialEnded;
  private long lastHeard = System.nanoTime();
  private long lastEvent = System.nanoTime();
  private boolean stalled;
  private boolean broken;
  private boolean finished;

  /**
   * @param trialEnded whether the trial is over, and so is the cause of a broken connection
   */
  ResponseRelay(
      ApiCodec codec, UsageLedger.Bill bill, TraceWriter trace, BooleanSupplier trialEnded) {
    decoder = new ResponseDecoder(codec);
    this.bill = bill;
    this.trace = trace;
    this.trialEnded = trialEnded;
  }

  /**
   * @param begun told of the first event, which a keep-alive is not
   */
  void relay(UpstreamResponse reply, Caller caller, ResponseSource source, Runnable begun)
      throws IOException {
    Redactor redactor = source.redactor();
    OutputStream agent;
    try (InputStream body = reply.body()) {
      agent = reply.begin(caller, redactor);
      try (OutputStream clean = redactor.into(agent)) {
        byte[] buffer = new byte[16 << 10];
        for (int read; (read = read(body, buffer)) >= 0; ) {
          // Read before it is sent: an agent may answer a tool call while the stream goes on.
          long before = decoder.events();
          decoder.accept(buffer, read);
          if (decoder.events() > before) {
            lastEvent = lastHeard;
            if (before == 0) {
              begun.run();
            }
          } else if (since(lastEvent).compareTo(source.silence()) > 0) {
            stalled = true;
            throw new IOException("nothing but keep-alives");
          }
          note();
          clean.write(buffer, 0, read);
        }
        decoder.finish();
        finished = true;
        note();
      }
    } finally {
      bill.settle(decoder.state());
    }
    agent.close();
  }

  private int read(InputStream body, byte[] buffer) throws IOException {
    try {
      int read = body.read(buffer);
      lastHeard = System.nanoTime();
      return read;
    } catch (IOException e) {
      broken = !trialEnded.getAsBoolean();
      stalled = broken && e.getCause() instanceof TimeoutException;
      throw e;
    }
  }

  private void note() {
    bill.update(decoder.state());
    decoder.state().takeCalls().forEach(call -> trace.called(call.id(), call.name(), call.input()));
  }

  CallOutcome end() {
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
          ApiError.Kind.STALL, "sent no event for " + since(lastEvent).toSeconds() + " s");
    }
    if (!broken && !finished) {
      // Once an answer has begun, keep-alives may stand for a model that is thinking.
      return decoder.events() > 0
          ? new CallOutcome.Interrupted(since(lastHeard), true)
          : new CallOutcome.Interrupted(since(lastEvent), false);
    }
    // A body with no events may be a proxy's login page, or the site behind a wrong base_url.
    return new CallOutcome.Failed(ApiError.Kind.STREAM_ERROR, "did not finish its answer")
        .quoting(ApiError.ofText(decoder.text()));
  }

  private static Duration since(long nanoTime) {
    return Duration.ofNanos(System.nanoTime() - nanoTime);
  }
}
