package dev.sanityeval.gateway.server;

import dev.sanityeval.domain.usage.Tokens;
import dev.sanityeval.gateway.llm.AnswerText;
import dev.sanityeval.gateway.llm.ApiCodec;
import dev.sanityeval.gateway.llm.ApiError;
import dev.sanityeval.gateway.llm.ResponseDecoder;
import dev.sanityeval.gateway.llm.ResponseState;
import dev.sanityeval.gateway.llm.StreamProgress;
import dev.sanityeval.gateway.llm.ToolCall;
import dev.sanityeval.gateway.trace.TraceWriter;
import dev.sanityeval.support.io.Redactor;
import dev.sanityeval.support.process.Ticker;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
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
  private final StreamProgress progress;
  private final AnswerText text;
  private final List<ToolCall> calls = new ArrayList<>();
  private final CallProgress callProgress;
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
      AnswerText text,
      BooleanSupplier trialEnded,
      Ticker ticker,
      CallProgress callProgress) {
    progress = new StreamProgress(codec.api());
    decoder = new ResponseDecoder(codec, progress.andThen(text));
    this.text = text;
    this.charge = charge;
    this.trace = trace;
    this.trialEnded = trialEnded;
    this.ticker = ticker;
    this.callProgress = callProgress;
    callProgress.advanced(0, false);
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
          long before = progress.events();
          Optional<Tokens> counted = decoder.state().tokens();
          decoder.accept(buffer, read);
          // A model that reasons in silence may show only a rising count of tokens.
          if (progress.events() > before || !decoder.state().tokens().equals(counted)) {
            callProgress.advanced(progress.events(), progress.hasOutput());
            if (before == 0) {
              onFirstEvent.run();
            }
          } else if (callProgress.silence().compareTo(source.idleTimeout()) > 0) {
            stalled = true;
            throw new IOException("nothing but keep-alives");
          }
          recordProgress();
          write(clean, buffer, read);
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
      return body.read(buffer);
    } catch (IOException e) {
      broken = !trialEnded.getAsBoolean();
      stalled = broken && e.getCause() instanceof TimeoutException;
      throw e;
    }
  }

  private void write(OutputStream agent, byte[] buffer, int length) throws IOException {
    long started = ticker.nanos();
    try {
      agent.write(buffer, 0, length);
    } finally {
      callProgress.wrote(ticker.since(started));
    }
  }

  private void recordProgress() throws IOException {
    charge.update(decoder.state());
    for (ToolCall call : decoder.state().takeCalls()) {
      trace.called(call.id(), call.name(), call.input());
      calls.add(call);
    }
  }

  /** Whether the agent may have got anything from the model, even part of a JSON body. */
  boolean hasOutput() {
    return progress.hasOutput()
        || (decoder.state().error().isEmpty()
            && (decoder.state().isComplete()
                || (!finished && decoder.text().matches("\\s*[{\\[].*"))));
  }

  /** The ids of the tool calls in the response. */
  List<String> callIds() {
    return calls.stream().map(ToolCall::id).toList();
  }

  /** Empty if the response is incomplete or is an error. */
  Optional<TranscriptWriter.Answer> answer() {
    return Optional.of(new TranscriptWriter.Answer(text, calls))
        .filter(_ -> decoder.state().isAnswer());
  }

  /** The wait that an error inside the stream asks for. */
  Optional<Duration> statedWait() {
    return decoder.state().error().flatMap(ApiError::retryAfter);
  }

  boolean endedTurn() {
    return progress.endedTurn();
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
          ApiError.Kind.STALL, "sent no event for " + callProgress.silence().toSeconds() + " s");
    }
    if (!broken && !finished) {
      return new CallOutcome.Interrupted(callProgress.silence(), hasOutput());
    }
    // A body with no events may be a proxy's login page, or the site behind a wrong base_url.
    return new CallOutcome.Failed(ApiError.Kind.STREAM_ERROR, "did not finish its answer")
        .quoting(ApiError.ofText(decoder.text()));
  }
}
