package dev.sanityeval.gateway.server;

import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The time that a trial has spent waiting for its provider. Calls that overlap count once. */
public final class ProviderWaitTimer {
  private static final Duration MAX_FOR_RETRIES = Duration.ofHours(1);

  /** What a call is waiting for. */
  enum Phase {
    FIRST_BYTE,
    RETRY,
    NOTHING
  }

  private final Map<Object, Phase> calls = new HashMap<>();
  private long since = System.nanoTime();
  private Duration firstByte = Duration.ZERO;
  private Duration retries = Duration.ZERO;

  synchronized void enter(Object call, Phase phase) {
    advance();
    calls.compute(call, (_, _) -> phase == Phase.NOTHING ? null : phase);
  }

  /**
   * What an agent's clock is put back by.
   *
   * @param timeout bounds the part that an agent could stretch, by keeping a slow call open
   */
  public synchronized Duration credit(Duration timeout) {
    advance();
    return Collections.min(List.of(firstByte, timeout))
        .plus(Collections.min(List.of(retries, MAX_FOR_RETRIES)));
  }

  /** Starts from zero, as each attempt does. */
  public synchronized void restart() {
    advance();
    firstByte = Duration.ZERO;
    retries = Duration.ZERO;
  }

  private void advance() {
    long now = System.nanoTime();
    if (calls.containsValue(Phase.RETRY)) {
      retries = retries.plusNanos(now - since);
    } else if (!calls.isEmpty()) {
      firstByte = firstByte.plusNanos(now - since);
    }
    since = now;
  }
}
