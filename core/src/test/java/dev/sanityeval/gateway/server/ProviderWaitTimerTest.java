package dev.sanityeval.gateway.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.testing.ManualTicker;
import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProviderWaitTimerTest {
  private final ManualTicker ticker = new ManualTicker();
  private final ProviderWaitTimer timer = new ProviderWaitTimer(ticker);

  /** A step is {@code CALL PHASE}, a number of seconds that pass, or {@code restart}. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a FIRST_BYTE; 5; a NOTHING; 7                  | 5
          7; a FIRST_BYTE; 5                             | 5
          a FIRST_BYTE; 1; a RETRY; 4; a NOTHING         | 5
          # Overlapping calls count once.
          a FIRST_BYTE; 2; b FIRST_BYTE; 3; a NOTHING; 4 | 9
          a RETRY; b FIRST_BYTE; 100                     | 100
          # First bytes count up to the timeout of 60 s, and retries up to an hour.
          a FIRST_BYTE; 100                              | 60
          a RETRY; 4000                                  | 3600
          a FIRST_BYTE; 100; a RETRY; 4000               | 3660
          a RETRY; 9; restart; 2                         | 2
          # A wait for admission counts once too, and is not limited by the timeout.
          a FIRST_BYTE; b ADMISSION; 100; b NOTHING; 5   | 105
          a ADMISSION; 9; restart; 2                     | 2
          """)
  void waitingForTheProviderIsCreditedWithinLimits(String steps, int creditSeconds) {
    for (String step : steps.split("; ", -1)) {
      if (step.equals("restart")) {
        timer.restart();
      } else if (step.contains(" ")) {
        timer.enter(step.charAt(0), ProviderWaitTimer.Phase.valueOf(step.substring(2)));
      } else {
        ticker.advance(Duration.ofSeconds(Long.parseLong(step)));
      }
    }
    assertThat(timer.credit(Duration.ofSeconds(60))).hasSeconds(creditSeconds);
  }
}
