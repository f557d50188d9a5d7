package dev.sanityeval.gateway.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.gateway.llm.ApiError;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.eclipse.jetty.http.HttpFields;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RetryPolicyTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "retry-after | 7 | 7000",
        "retry-after | 1.5 | 1500",
        "retry-after-ms | 250 | 250",
        "retry-after | Thu, 01 Jan 1970 00:00:09 GMT | 9000",
        "retry-after | -1 |",
        "retry-after | soon |"
      })
  void retryAfterIsReadFromTheHeaders(String header, String value, Long millis) {
    assertThat(
            RetryPolicy.retryAfter(HttpFields.build().put(header, value), Instant.EPOCH)
                .map(Duration::toMillis))
        .isEqualTo(Optional.ofNullable(millis));
  }

  private static List<Duration> delays(
      RetryPolicy policy, int status, @Nullable Integer retryAfterSeconds) {
    ApiError.Kind kind = ApiError.ofText("").kind(status, Optional.empty());
    Optional<Duration> retryAfter = Optional.ofNullable(retryAfterSeconds).map(Duration::ofSeconds);
    return Stream.generate(() -> policy.nextDelay(kind, retryAfter))
        .limit(100)
        .flatMap(Optional::stream)
        .toList();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          # Status, Retry-After, configured retries, provider has answered, last call failed, retries
          429 |     | 6   | true  | false | 6
          500 |     | 6   | true  | false | 6
          529 |     | 6   | true  | false | 6
          408 |     | 6   | true  | false | 6
          429 | 1   | 0   | true  | false | 0
          400 | 1   | 6   | true  | false | 0
          401 |     | 6   | true  | false | 0
          402 |     | 6   | true  | false | 0
          404 |     | 6   | true  | false | 0
          413 |     | 6   | true  | false | 0
          429 |     | 6   | false | false | 3
          429 |     | 2   | false | false | 2
          429 | 1   | 6   | false | false | 6
          429 | 1   | 6   | true  | true  | 1
          429 |     | 0   | true  | true  | 0
          # No retry starts after five minutes of waiting.
          429 | 120 | 100 | true  | false | 3
          """)
  void howOftenAFailedCallIsRetried(
      int status,
      @Nullable Integer retryAfter,
      int configured,
      boolean answered,
      boolean lastCallFailed,
      int retries) {
    assertThat(delays(new RetryPolicy(configured, answered, lastCallFailed), status, retryAfter))
        .hasSize(retries);
  }

  @Test
  void backoffDoublesUpToThirtySecondsWithJitter() {
    assertThat(delays(new RetryPolicy(8, true, false), 429, null))
        .zipSatisfy(
            List.of(500, 1000, 2000, 4000, 8000, 16_000, 30_000, 30_000),
            (delay, least) -> assertThat(delay.toMillis()).isBetween((long) least, least * 5L / 4));
  }

  @Test
  void retryAfterReplacesTheBackoff() {
    assertThat(delays(new RetryPolicy(1, true, false), 429, 7).getFirst().toMillis())
        .isBetween(7000L, 7125L);
  }
}
