package dev.sanityeval.gateway.server;

import dev.sanityeval.support.process.Ticker;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The time that a trial has spent waiting for its provider. Calls that overlap count once. */
public final class ProviderWaitTimer {
  private static final Duration MAX_RETRY_CREDIT = Duration.ofHours(1);

  /** What a call is waiting for. */
  enum Phase {
    FIRST_BYTE,
    RETRY,
    NOTHING
  }

  private final Map<Object, Phase> calls = new HashMap<>();
  private final Ticker ticker;
  private long since;
  private Duration firstByte = Duration.ZERO;
  private Duration retries = Duration.ZERO;

  ProviderWaitTimer(Ticker ticker) {
    this.ticker = ticker;
  }

  synchronized void enter(Object call, Phase phase) {
    advance();
    calls.compute(call, (_, _) -> phase == Phase.NOTHING ? null : phase);
  }

  /**
   * Returns the waiting time that does not count toward the agent's timeout.
   *
   * @param timeout limits the credit for first bytes, which an agent could increase by keeping a
   *     slow call open
   */
  public synchronized Duration credit(Duration timeout) {
    advance();
    return Collections.min(List.of(firstByte, timeout))
        .plus(Collections.min(List.of(retries, MAX_RETRY_CREDIT)));
  }

  /** Resets the timer for a new attempt. */
  public synchronized void restart() {
    advance();
    firstByte = Duration.ZERO;
    retries = Duration.ZERO;
  }

  private void advance() {
    long now = ticker.nanos();
    if (calls.containsValue(Phase.RETRY)) {
      retries = retries.plusNanos(now - since);
    } else if (!calls.isEmpty()) {
      firstByte = firstByte.plusNanos(now - since);
    }
    since = now;
  }
}
