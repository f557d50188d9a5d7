package dev.sanityeval.gateway.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.gateway.llm.ApiError;
import dev.sanityeval.testing.ManualTicker;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Each row is a list of steps, separated by semicolons:
 *
 * <ul>
 *   <li>{@code MODEL ok}, or {@code MODEL KIND} for a call that failed. A model whose name ends in
 *       + is offered tools.
 *   <li>{@code MODEL silent N}: the agent left a call after N seconds with no response.
 *   <li>{@code MODEL paused N}: the same, in the middle of a response.
 *   <li>{@code wait N}, and {@code timeout} for the agent's time running out.
 * </ul>
 */
class ProviderHealthTest {
  private final ManualTicker ticker = new ManualTicker();

  private ProviderHealth after(String steps, @Nullable String runModel, int timeoutSeconds) {
    ProviderHealth health =
        new ProviderHealth(runModel, Duration.ofSeconds(timeoutSeconds), ticker);
    for (String step : steps.split("; ", -1)) {
      String[] words = step.split(" ", -1);
      switch (words[0]) {
        case "wait" -> ticker.advance(seconds(words[1]));
        case "timeout" -> health.timedOut();
        default ->
            health.end(
                health.begin(words[0], words[0].endsWith("+")), words[0], outcome(words), step);
      }
    }
    return health;
  }

  private static CallOutcome outcome(String[] words) {
    return switch (words[1]) {
      case "ok" -> new CallOutcome.Answered();
      case "silent" -> new CallOutcome.Interrupted(seconds(words[2]), false);
      case "paused" -> new CallOutcome.Interrupted(seconds(words[2]), true);
      default -> new CallOutcome.Failed(ApiError.Kind.valueOf(words[1]), "failed");
    };
  }

  private static Duration seconds(String text) {
    return Duration.ofSeconds(Long.parseLong(text));
  }

  private static @Nullable String evidence(ProviderHealth health) {
    return health.fault().map(ProviderFault::evidence).orElse(null);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          m ok                              |
          m ok; m RATE_LIMITED              | m RATE_LIMITED
          m RATE_LIMITED; m ok              |
          m SERVER_ERROR; m REQUEST_REFUSED | m REQUEST_REFUSED
          # Calls to other models neither cause a fault nor clear one.
          m ok; other BAD_MODEL             |
          other BAD_MODEL; m ok             |
          m SERVER_ERROR; other ok          | m SERVER_ERROR
          # A call that the agent leaves before any response changes nothing.
          m SERVER_ERROR; m silent 1        | m SERVER_ERROR
          m SERVER_ERROR; m silent 500      | m SERVER_ERROR
          m SERVER_ERROR; m paused 1        |
          m SERVER_ERROR; m paused 500      | m paused 500
          """)
  void theFaultIsThatOfTheLastCallToTheRunsModel(String steps, @Nullable String faultAt) {
    assertThat(evidence(after(steps, "m", 600))).isEqualTo(faultAt);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a BAD_MODEL                   | a BAD_MODEL
          a BAD_MODEL; b ok             |
          a ok; b BAD_MODEL             |
          title ok; a+ SERVER_ERROR     | a+ SERVER_ERROR
          title SERVER_ERROR; a+ ok     |
          a+ BAD_MODEL; b+ ok           |
          a+ ok; b+ ok; a+ SERVER_ERROR | a+ SERVER_ERROR
          """)
  void withNoNamedModelTheOneWithToolsCountsAndThenOneThatAnswered(
      String steps, @Nullable String faultAt) {
    assertThat(evidence(after(steps, null, 600))).isEqualTo(faultAt);
    assertThat(evidence(after(steps, "an-alias", 600))).isEqualTo(faultAt);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          # The limit is half the timeout, but at least 2 s and at most 2 minutes.
          600 | m silent 119                  | false
          600 | m silent 120                  | true
          60  | m paused 29                   | false
          60  | m paused 30                   | true
          2   | m silent 1                    | false
          2   | m silent 2                    | true
          # It is 2 s if the agent timed out before any model answered.
          600 | timeout; m silent 1           | false
          600 | timeout; m silent 2           | true
          600 | timeout; m paused 2           | false
          600 | other ok; timeout; m silent 2 | false
          """)
  void aLongEnoughSilenceIsAStall(int timeout, String steps, boolean stalled) {
    assertThat(after(steps, "m", timeout).fault().map(ProviderFault::kind))
        .isEqualTo(Optional.of(ApiError.Kind.STALL).filter(_ -> stalled));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          m RATE_LIMITED                                    | false
          m RATE_LIMITED; m SERVER_ERROR                    | true
          m RATE_LIMITED; m ok; m RATE_LIMITED              | false
          m RATE_LIMITED; m REQUEST_REFUSED; m RATE_LIMITED | false
          m RATE_LIMITED; wait 19                           | false
          m RATE_LIMITED; wait 20                           | true
          m RATE_LIMITED; wait 19; other ok; wait 19        | false
          m ok; wait 600                                    | false
          m CONTEXT_OVERFLOW; m CONTEXT_OVERFLOW; wait 600  | false
          m ok; other BAD_MODEL; other BAD_MODEL; wait 600  | false
          """)
  void theAgentIsStoppedAfterTwoProviderFailuresOrTwentyIdleSeconds(String steps, boolean stop) {
    assertThat(after(steps, "m", 600).shouldStopAgent()).isEqualTo(stop);
  }

  @ParameterizedTest
  @CsvSource({"4, false", "5, true"})
  void itTakesFiveBrokenStreamsToStopTheAgent(int streams, boolean stop) {
    assertThat(after("m STREAM_ERROR; ".repeat(streams) + "wait 600", "m", 600).shouldStopAgent())
        .isEqualTo(stop);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          other ok     | m     | false | true
          m ok         | other | true  | false
          title ok     | a     | true  | true
          title ok     | a     | false | false
          a+ ok        | b     | true  | false
          a+ BAD_MODEL | b     | true  | true
          """)
  void aNewModelIsTheRunsOnlyIfNoBetterCandidateHasAnswered(
      String steps, String model, boolean tools, boolean main) {
    assertThat(after(steps, "m", 600).wouldBeMain(model, tools)).isEqualTo(main);
  }

  @Test
  void anOpenCallIsNotIdleTime() {
    ProviderHealth health = after("m RATE_LIMITED", "m", 600);
    health.begin("m", false);
    ticker.advance(Duration.ofMinutes(1));
    assertThat(health.idle()).isZero();
    assertThat(health.shouldStopAgent()).isFalse();
  }

  @Test
  void anOlderCallThatEndsLaterIsIgnored() {
    ProviderHealth health = new ProviderHealth("m", Duration.ofMinutes(10), ticker);
    long older = health.begin("m", false);
    health.end(health.begin("m", false), "m", new CallOutcome.Answered(), "newer");
    health.end(older, "m", new CallOutcome.Failed(ApiError.Kind.SERVER_ERROR, "failed"), "older");
    assertThat(health.fault()).isEmpty();
  }

  @Test
  void theFaultKeepsItsStatusAndStandsOnceTheAgentIsBeingStopped() {
    ProviderHealth health = after("m RATE_LIMITED", "m", 600);
    CallOutcome limited =
        new CallOutcome.Failed(ApiError.Kind.RATE_LIMITED, Optional.of(429), "failed");
    health.end(health.begin("m", false), "m", limited, "second");
    assertThat(health.shouldStopAgent()).isTrue();
    health.end(health.begin("m", false), "m", new CallOutcome.Answered(), "third");
    assertThat(health.fault().flatMap(ProviderFault::httpStatus)).contains(429);
  }
}
