package dev.sanityeval.testing;

import dev.sanityeval.support.process.Ticker;
import java.time.Duration;

/** A clock that moves only when a test advances it. */
public final class ManualTicker implements Ticker {
  // Like System.nanoTime, it does not start at zero and may be negative.
  private long nanos = -1_000_000_000_000L;

  @Override
  public long nanos() {
    return nanos;
  }

  public void advance(Duration time) {
    nanos += time.toNanos();
  }
}
