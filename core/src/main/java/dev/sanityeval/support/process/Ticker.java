package dev.sanityeval.support.process;

import java.time.Duration;

/** A monotonic clock for measuring elapsed time. Tests pass one that they advance by hand. */
public interface Ticker {
  Ticker SYSTEM = System::nanoTime;

  /** Nanoseconds since an arbitrary origin. */
  long nanos();

  /** The time that has passed since an earlier value of {@link #nanos}. */
  default Duration since(long nanos) {
    return Duration.ofNanos(nanos() - nanos);
  }
}
