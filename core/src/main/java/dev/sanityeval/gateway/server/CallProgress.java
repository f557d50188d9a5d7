package dev.sanityeval.gateway.server;

import dev.sanityeval.support.process.Ticker;
import java.time.Duration;

/** How far the response to one try of a call has got. Another thread may read it. */
final class CallProgress {
  /** A write to an agent that is reading takes far less. */
  private static final Duration MAX_WRITE = Duration.ofSeconds(1);

  private final Ticker ticker;
  private volatile long lastEvent;
  private volatile long events;
  private volatile boolean hasOutput;
  private volatile boolean heldUp;

  CallProgress(Ticker ticker) {
    this.ticker = ticker;
    lastEvent = ticker.nanos();
  }

  /** Records that the headers arrived, or an event that is not a keep-alive. */
  void advanced(long eventsSoFar, boolean outputSoFar) {
    lastEvent = ticker.nanos();
    events = eventsSoFar;
    hasOutput = outputSoFar;
  }

  /** Records how long a write to the agent took, whether or not it succeeded. */
  void wrote(Duration took) {
    if (took.compareTo(MAX_WRITE) > 0) {
      heldUp = true;
    }
  }

  Duration silence() {
    return ticker.since(lastEvent);
  }

  long events() {
    return events;
  }

  boolean hasOutput() {
    return hasOutput;
  }

  /** Whether the agent stopped reading for a while, which can stall or break any stream. */
  boolean wasHeldUp() {
    return heldUp;
  }
}
