package dev.sanityeval.gateway.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.testing.ManualTicker;
import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RateLimiterTest {
  @ParameterizedTest
  @CsvSource({"19, 0, 0", "20, 0, 100", "29, 0, 1000", "29, 400, 600", "29, 1000, 0"})
  void aBurstOfTwentyPassesAndThenTenASecond(
      int earlierRequests, int pauseMillis, int delayMillis) {
    ManualTicker ticker = new ManualTicker();
    RateLimiter limiter = new RateLimiter(ticker);
    // Idle time does not add to the burst.
    ticker.advance(Duration.ofHours(1));
    for (int i = 0; i < earlierRequests; i++) {
      limiter.nextDelay();
    }
    ticker.advance(Duration.ofMillis(pauseMillis));
    assertThat(limiter.nextDelay()).hasMillis(delayMillis);
  }
}
