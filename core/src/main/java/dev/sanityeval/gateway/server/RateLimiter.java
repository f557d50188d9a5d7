package dev.sanityeval.gateway.server;

import dev.sanityeval.support.process.Ticker;
import java.time.Duration;

/**
 * Limits a trial's request rate, so that an agent cannot provoke a 429 and blame the provider.
 * {@link RetryPolicy} handles a 429 that does arrive.
 */
final class RateLimiter {
  private static final long NANOS_PER_REQUEST = Duration.ofMillis(100).toNanos();
  private static final int BURST = 20;

  private final Ticker ticker;
  private long nextTurn;

  RateLimiter(Ticker ticker) {
    this.ticker = ticker;
    nextTurn = ticker.nanos();
  }

  /** How long the next request must wait. */
  synchronized Duration nextDelay() {
    long now = ticker.nanos();
    nextTurn = Math.max(nextTurn - now, 0) + now + NANOS_PER_REQUEST;
    return Duration.ofNanos(Math.max(0, nextTurn - now - BURST * NANOS_PER_REQUEST));
  }
}
