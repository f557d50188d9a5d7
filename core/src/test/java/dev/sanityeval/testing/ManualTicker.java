package dev.sanityeval.testing;

import dev.sanityeval.support.process.Ticker;
import java.time.Duration;

/** A clock that moves only when a test advances it. */
public final class ManualTicker implements Ticker {
  // Like System.nanoTime, it does not start at zero and may be negative.
  private long nanos = -1_000_000_000_000L;
  private Duration paused = Duration.ZERO;

  @Override
  public long nanos() {
    return nanos;
  }

  @Override
  public Duration paused() {
    return paused;
  }

  /** Records a pause, during which the clock does not move. */
  public void pause(Duration time) {
    paused = paused.plus(time);
  }

  public void advance(Duration time) {
    nanos += time.toNanos();
  }
}
