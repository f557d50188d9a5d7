package dev.sanityeval.support.process;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * A monotonic clock for elapsed time, which stands still while the machine is paused. Every timeout
 * and every recorded duration uses it. Tests pass one that they advance by hand.
 */
public interface Ticker {
  /** This process's clock. There is one, since a pause is a fact about the whole process. */
  Ticker SYSTEM =
      new Ticker() {
        private final PauseDetector detector = PauseDetector.ofThisProcess();

        @Override
        public long nanos() {
          return detector.nanos();
        }

        @Override
        public Duration paused() {
          return detector.paused();
        }
      };

  /** A wait of the JDK's, whose own clock counts pauses. */
  interface TimedWait {
    /** Whether the awaited thing has happened. */
    boolean upTo(Duration time) throws InterruptedException;
  }

  /** Nanoseconds since an arbitrary origin. */
  long nanos();

  /** The sum of the pauses that this clock has left out so far. */
  default Duration paused() {
    return Duration.ZERO;
  }

  /** The time that has passed since an earlier value of {@link #nanos}. */
  default Duration since(long nanos) {
    return Duration.ofNanos(nanos() - nanos);
  }

  /** Waits for a timeout on this clock, and says whether the awaited thing happened by then. */
  default boolean await(Duration timeout, TimedWait wait) throws InterruptedException {
    long started = nanos();
    for (Duration left = timeout; !wait.upTo(left); ) {
      left = timeout.minus(since(started));
      if (!left.isPositive()) {
        return false;
      }
    }
    return true;
  }

  /** {@link CompletableFuture#completeOnTimeout} on this clock. */
  default <T> CompletableFuture<T> completeOnTimeout(
      CompletableFuture<T> future, T value, Duration timeout) {
    long started = nanos();
    CompletableFuture<Boolean> timer =
        new CompletableFuture<Boolean>()
            .completeOnTimeout(true, timeout.toNanos(), TimeUnit.NANOSECONDS);
    var _ = future.whenComplete((_, _) -> timer.cancel(false));
    var _ =
        timer.thenRun(() -> {
          Duration left = timeout.minus(since(started));
          if (left.isPositive()) {
            var _ = completeOnTimeout(future, value, left);
          } else {
            future.complete(value);
          }
        });
    return future;
  }
}
