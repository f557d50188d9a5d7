package dev.sanityeval.support.process;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Waits for work on another thread, and throws what that work threw. */
public final class Futures {
  private Futures() {}

  /** A method such as {@link Future#get(long, TimeUnit)}. */
  public interface TimedGet<T> {
    T get(long time, TimeUnit unit)
        throws InterruptedException, ExecutionException, TimeoutException;
  }

  /** Gets a result within a timeout that runs on the ticker. */
  public static <T> T within(Duration timeout, Ticker ticker, TimedGet<T> result)
      throws InterruptedException, ExecutionException, TimeoutException {
    long started = ticker.nanos();
    while (true) {
      try {
        return result.get(timeout.minus(ticker.since(started)).toNanos(), TimeUnit.NANOSECONDS);
      } catch (TimeoutException e) {
        if (ticker.since(started).compareTo(timeout) >= 0) {
          throw e;
        }
      }
    }
  }

  public static <T> T await(Future<T> future) throws IOException {
    try {
      return future.get();
    } catch (InterruptedException e) {
      throw CancelledException.by(e);
    } catch (ExecutionException e) {
      switch (requireNonNull(e.getCause())) {
        case IOException cause -> throw cause;
        case RuntimeException cause -> throw cause;
        case Error cause -> throw cause;
        default -> throw new IllegalStateException(e);
      }
    }
  }
}
