package dev.sanityeval.gateway.server;

import static java.util.Objects.requireNonNullElse;

import dev.sanityeval.gateway.llm.ApiError;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import org.eclipse.jetty.http.HttpFields;

/**
 * Decides whether and when one model call is retried after a 429 (rate limit), a 5xx, a timeout or
 * a failed connection. It obeys Retry-After, and otherwise uses exponential backoff. {@link
 * ModelCallExecutor} waits and sends the retry.
 */
final class RetryPolicy {
  private static final Duration MAX_TOTAL_WAIT = Duration.ofMinutes(5);
  private static final long FIRST_BACKOFF_MILLIS = 500;
  private static final long MAX_BACKOFF_MILLIS = 30_000;
  private static final String NUMBER = "\\d{1,12}(\\.\\d{1,12})?";

  /** Before a provider's first response, a failure most likely means a wrong setting. */
  private static final int MAX_RETRIES_BEFORE_FIRST_RESPONSE = 3;

  private final int maxRetries;
  private final int maxRetriesWithoutRetryAfter;
  private int retries;
  private Duration waited = Duration.ZERO;

  /**
   * @param providerAnswered whether the provider has answered any call in this run
   * @param lastCallFailed whether the previous call failed despite its retries, so this one gets
   *     only one
   */
  RetryPolicy(int configuredRetries, boolean providerAnswered, boolean lastCallFailed) {
    maxRetries = lastCallFailed ? Math.min(configuredRetries, 1) : configuredRetries;
    maxRetriesWithoutRetryAfter =
        providerAnswered ? maxRetries : Math.min(maxRetries, MAX_RETRIES_BEFORE_FIRST_RESPONSE);
  }

  /** Returns the delay before the next retry, or empty if the call is not to be retried. */
  Optional<Duration> nextDelay(ApiError.Kind failure, Optional<Duration> retryAfter) {
    int limit = retryAfter.isPresent() ? maxRetries : maxRetriesWithoutRetryAfter;
    if (!failure.isRetryable() || retries >= limit || waited.compareTo(MAX_TOTAL_WAIT) >= 0) {
      return Optional.empty();
    }
    long backoff = Math.min(FIRST_BACKOFF_MILLIS << Math.min(retries++, 16), MAX_BACKOFF_MILLIS);
    // The jitter keeps parallel trials from retrying at the same moment.
    long jitter = ThreadLocalRandom.current().nextLong(backoff / 4);
    Duration delay = retryAfter.orElse(Duration.ofMillis(backoff)).plusMillis(jitter);
    waited = waited.plus(delay);
    return Optional.of(delay);
  }

  /** A provider that asks for a longer delay than a run will wait is treated as out of quota. */
  static boolean isTooLong(Duration retryAfter) {
    return retryAfter.compareTo(MAX_TOTAL_WAIT) > 0;
  }

  /** Reads the delay from a response's Retry-After or retry-after-ms header. */
  static Optional<Duration> retryAfter(HttpFields headers, Instant now) {
    String millis = requireNonNullElse(headers.get("retry-after-ms"), "");
    String text = requireNonNullElse(headers.get("retry-after"), "");
    if (millis.matches(NUMBER)) {
      return Optional.of(Duration.ofMillis((long) Double.parseDouble(millis)));
    } else if (text.matches(NUMBER)) {
      return Optional.of(Duration.ofMillis((long) (Double.parseDouble(text) * 1000)));
    }
    try {
      Instant until = DateTimeFormatter.RFC_1123_DATE_TIME.parse(text, Instant::from);
      return Optional.of(until.isBefore(now) ? Duration.ZERO : Duration.between(now, until));
    } catch (DateTimeParseException _) {
      return Optional.empty();
    }
  }
}
