package dev.sanityeval.grading;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.testing.ManualTicker;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PausedGradingsTest {
  /** Each run is its outcome and the seconds of pause in it. It takes 10 s, of 60 allowed. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          fail 0                  | fail           | 0
          pass 45                 | pass           | 0
          fail 45, pass 0         | pass           | 1
          fail 45, fail 0         | fail           | 1
          pass 51, fail 0         | fail           | 1
          fail 3, fail 3, pass 3  | pass           | 2
          fail 3, fail 3, fail 3  | machine_paused | 2
          """)
  void aRunThatAPauseMayHaveDecidedIsRepeated(String runs, String expected, int repeats)
      throws IOException {
    ManualTicker ticker = new ManualTicker();
    ticker.pause(Duration.ofHours(1));
    Deque<String> left = new ArrayDeque<>(List.of(runs.split(", ", -1)));
    ByteArrayOutputStream log = new ByteArrayOutputStream();
    PausedGradings.Grading<String> grading =
        () -> {
          String[] run = left.pop().split(" ", -1);
          ticker.advance(Duration.ofSeconds(10));
          ticker.pause(Duration.ofSeconds(Long.parseLong(run[1])));
          return run[0];
        };

    String outcome;
    try {
      outcome =
          new PausedGradings(ticker).settle(Duration.ofSeconds(60), log, "pass"::equals, grading);
    } catch (EnvironmentException e) {
      outcome = e.kind().toString();
    }

    assertThat(outcome).isEqualTo(expected);
    assertThat(left).isEmpty();
    assertThat(log.toString(UTF_8).lines())
        .hasSize(repeats)
        .allMatch(line -> line.contains("paused"));
  }
}
