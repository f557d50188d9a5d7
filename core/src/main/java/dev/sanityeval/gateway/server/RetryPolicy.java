package dev.sanityeval.gateway.server;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import org.eclipse.jetty.http.HttpFields;

/** Whether and when one call is tried again. */
final class RetryPolicy {
  /** A provider that asks for a longer wait is out of quota, as far as this run goes. */
  static final Duration MAX_WAIT_LENGTH = Duration.ofMinutes(5);

  private static final Duration FIRST_STEP = Duration.ofMillis(500);
  private static final Duration MAX_STEP_LENGTH = Duration.ofSeconds(30);

  private final int retries;
  private final int unaskedRetries;
  private int made;
  private Duration waited = Duration.ZERO;

  /**
   * @param unaskedRetries the limit where the provider does not say when to come back
   */
  RetryPolicy(int retries, int unaskedRetries) {
    this.retries = retries;
    this.unaskedRetries = Math.min(retries, unaskedRetries);
  }

  /** The wait before the next try; empty if there is to be none. */
  Optional<Duration> next(Optional<Duration> asked) {
    long step = Math.min(FIRST_STEP.toMillis() << Math.min(made, 16), MAX_STEP_LENGTH.toMillis());
    // The jitter keeps parallel trials from coming back together.
    Duration wait =
        asked
            .orElse(Duration.ofMillis(step))
            .plusMillis(ThreadLocalRandom.current().nextLong(step / 4));
    boolean again =
        made++ < (asked.isPresent() ? retries : unaskedRetries)
            && waited.compareTo(MAX_WAIT_LENGTH) < 0;
    waited = waited.plus(wait);
    return Optional.of(wait).filter(_ -> again);
  }

  /** The wait that a response's headers ask for. */
  static Optional<Duration> asked(HttpFields headers, Instant now) {
    String number = "\\d{1,12}(\\.\\d{1,12})?";
    String millis = requireNonNullElse(headers.get("retry-after-ms"), "");
    String text = requireNonNullElse(headers.get("retry-after"), "");
    if (millis.matches(number) || text.matches(number)) {
      return Optional.of(
          Duration.ofMillis(
              (long)
                  (millis.matches(number)
                      ? Double.parseDouble(millis)
                      : Double.parseDouble(text) * 1000)));
    }
    try {
      Duration left =
          Duration.between(
              now, ZonedDateTime.parse(text, DateTimeFormatter.RFC_1123_DATE_TIME).toInstant());
      return Optional.of(left.isNegative() ? Duration.ZERO : left);
    } catch (DateTimeParseException _) {
      return Optional.empty();
    }
  }
}
