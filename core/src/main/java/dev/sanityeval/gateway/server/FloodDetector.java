package dev.sanityeval.gateway.server;

import dev.sanityeval.support.process.Ticker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Notices a trial that sends so many calls that it may have used up a rate limit by itself. */
final class FloodDetector {
  private static final int MAX_IN_TWO_SECONDS = 8;
  private static final int MAX_IN_A_MINUTE = 40;

  /** A call is retried for five minutes at most. */
  private static final Duration MEMORY = Duration.ofMinutes(6);

  private final Ticker ticker;
  private final List<Long> starts = new ArrayList<>();
  private @Nullable Long lastFlood;

  FloodDetector(Ticker ticker) {
    this.ticker = ticker;
  }

  synchronized void callBegan() {
    starts.addFirst(ticker.nanos());
    if (starts.size() > MAX_IN_A_MINUTE) {
      starts.removeLast();
    }
    if (began(MAX_IN_TWO_SECONDS, Duration.ofSeconds(2))
        || began(MAX_IN_A_MINUTE, Duration.ofMinutes(1))) {
      lastFlood = starts.getFirst();
    }
  }

  private boolean began(int calls, Duration within) {
    return starts.size() >= calls && ticker.since(starts.get(calls - 1)).compareTo(within) <= 0;
  }

  synchronized boolean floodedLately() {
    return lastFlood != null && ticker.since(lastFlood).compareTo(MEMORY) <= 0;
  }
}
