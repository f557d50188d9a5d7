package dev.sanityeval.gateway.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.eclipse.jetty.http.HttpFields;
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
  void theWaitThatAProviderAsksFor(String header, String value, Long millis) {
    assertThat(
            RetryPolicy.asked(HttpFields.build().put(header, value), Instant.EPOCH)
                .map(Duration::toMillis))
        .isEqualTo(Optional.ofNullable(millis));
  }

  @Test
  void waitsDoubleAndEndAfterTheRetriesOrFiveMinutes() {
    RetryPolicy backoff = new RetryPolicy(3, 3);
    for (long least : List.of(500, 1000, 2000)) {
      assertThat(backoff.next(Optional.empty()).orElseThrow().toMillis())
          .isBetween(least, least * 5 / 4);
    }
    assertThat(backoff.next(Optional.empty())).isEmpty();

    RetryPolicy patient = new RetryPolicy(100, 100);
    assertThat(
            Stream.generate(() -> patient.next(Optional.of(Duration.ofMinutes(2))))
                .limit(100)
                .flatMap(Optional::stream))
        .hasSize(3);
  }
}
