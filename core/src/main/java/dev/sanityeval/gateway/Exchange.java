package dev.sanityeval.gateway;

import dev.sanityeval.model.ApiError;
import dev.sanityeval.model.Decoder;
import dev.sanityeval.model.Reading;
import dev.sanityeval.model.Wire;
import dev.sanityeval.trace.Redactor;
import dev.sanityeval.trace.Trace;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;

/** Streams one successful reply to the agent as it arrives, and reads it on the way. */
final class Exchange {
  private final Decoder decoder;
  private final Ledger.Bill bill;
  private final Trace trace;
  private final BooleanSupplier trialEnded;
  private long lastHeard = System.nanoTime();
  private long lastEvent = System.nanoTime();
  private boolean stalled;
  private boolean broken;
  private boolean finished;

  /**
   * @param trialEnded whether the trial is over, and so is the cause of a broken connection
   */
  Exchange(Wire wire, Ledger.Bill bill, Trace trace, BooleanSupplier trialEnded) {
    decoder = new Decoder(wire);
    this.bill = bill;
    this.trace = trace;
    this.trialEnded = trialEnded;
  }

  /**
   * @param begun told of the first event, which a keep-alive is not
   */
  void relay(Reply reply, Caller caller, Source source, Runnable begun) throws IOException {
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
      bill.settle(decoder.reading());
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
    bill.update(decoder.reading());
    decoder
        .reading()
        .takeCalls()
        .forEach(call -> trace.called(call.id(), call.name(), call.input()));
  }

  CallEnd end() {
    Reading reading = decoder.reading();
    Optional<ApiError> error = reading.error();
    if (error.isPresent()) {
      return CallEnd.Failed.of(
          error.get().kind(200, Optional.empty()), "sent an error inside the stream", error.get());
    }
    if (reading.isComplete()) {
      return new CallEnd.Answered();
    }
    if (stalled) {
      return new CallEnd.Failed(
          ApiError.Kind.STALL, "sent no event for " + since(lastEvent).toSeconds() + " s");
    }
    if (!broken && !finished) {
      // Once an answer has begun, keep-alives may stand for a model that is thinking.
      return decoder.events() > 0
          ? new CallEnd.Cut(since(lastHeard), true)
          : new CallEnd.Cut(since(lastEvent), false);
    }
    // A body with no events may be a proxy's login page, or the site behind a wrong base_url.
    return CallEnd.Failed.of(
        ApiError.Kind.STREAM_ERROR, "did not finish its answer", ApiError.ofText(decoder.text()));
  }

  private static Duration since(long nanoTime) {
    return Duration.ofNanos(System.nanoTime() - nanoTime);
  }
}
