package dev.sanityeval.gateway.server;

import java.time.Duration;

/** Spaces out a trial's requests, so that an agent cannot earn itself a 429. */
final class RateLimiter {
  private static final long NANOS_A_REQUEST = Duration.ofMillis(100).toNanos();
  private static final int BURST = 20;

  private long nextTurn = System.nanoTime();

  /** How long the next request must wait. */
  synchronized Duration next() {
    long now = System.nanoTime();
    nextTurn = Math.max(nextTurn - now, 0) + now + NANOS_A_REQUEST;
    return Duration.ofNanos(Math.max(0, nextTurn - now - BURST * NANOS_A_REQUEST));
  }
}
