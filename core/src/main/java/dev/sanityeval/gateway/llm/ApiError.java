package dev.sanityeval.gateway.llm;

import dev.sanityeval.support.errors.Wording;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * An error as a provider reports it, in a body or inside a stream.
 *
 * @param codes its machine-readable fields: type, code, status, reasons and the names of quotas
 * @param retryAfter the delay that the body asks for
 */
public record ApiError(Set<String> codes, String message, Optional<Duration> retryAfter) {
  private static final int MAX_MESSAGE_LENGTH = 2_000;

  private static final Pattern OVERFLOW =
      Pattern.compile(
          "(?i)context[ _](length|window|size|limit)|(prompt|input) (is )?too long"
              + "|input token count|exceed_context|request too large");

  // Anthropic reports this with a 400. An error that quotes the request has the form
  // "field: problem", so an agent cannot make the provider echo these words as the whole message.
  private static final Pattern OUT_OF_CREDIT =
      Pattern.compile(
          "(Your (credit balance is too low|prepayment credits)|You have reached your specified)(?!.*: ).*");

  private static final Pattern NO_SUCH_MODEL =
      Pattern.compile(
          "(?i)not found|not exist|not a valid model|(invalid|unknown|unsupported) model");

  private static final Pattern QUOTA_CODES =
      Pattern.compile(
          "insufficient_quota|billing_|credit_balance|QUOTA_EXHAUSTED|.*((spend|usage)_limit|PerDay)");

  private static final Set<String> BAD_REQUEST_CODES =
      Set.of(
          "invalid_request_error",
          "invalid_request",
          "invalid_prompt",
          "INVALID_ARGUMENT",
          "content_filter",
          "cyber_policy",
          "400",
          "413");

  /** The cause of an error. Stored results hold these names. */
  public enum Kind {
    BAD_KEY,
    BAD_MODEL,
    NO_QUOTA,
    /** HTTP 429. */
    RATE_LIMITED,
    SERVER_ERROR,
    STREAM_ERROR,
    STALL,
    CONNECTION_FAILED,
    CONTEXT_OVERFLOW,
    /** Any other problem with the request itself. */
    REQUEST_REFUSED;

    public boolean isProviderFault() {
      return this != CONTEXT_OVERFLOW && this != REQUEST_REFUSED;
    }

    /** Whether the error is retryable: the same request may succeed later. */
    public boolean isRetryable() {
      return isProviderFault() && this != BAD_KEY && this != BAD_MODEL && this != NO_QUOTA;
    }
  }

  /** For a body that is not JSON. */
  public static ApiError ofText(String text) {
    return new ApiError(
        Set.of(), Wording.oneLine(Wording.shorten(text, MAX_MESSAGE_LENGTH)), Optional.empty());
  }

  static ApiError of(JsonNode error) {
    Set<String> codes =
        Stream.of("type", "code", "error_code", "status", "reason", "quotaId")
            .flatMap(field -> error.findValues(field).stream())
            .map(code -> Wording.shorten(code.asString(""), 200))
            .limit(100)
            .collect(Collectors.toSet());
    Optional<Duration> delay =
        error.findValues("retryDelay").stream()
            .map(text -> text.asString(""))
            .filter(text -> text.matches("\\d{1,9}(\\.\\d{1,9})?s"))
            .map(text -> Duration.parse("PT" + text))
            .findFirst();
    String message =
        error.asString(error.path("message").asString(error.path("type").asString("")));
    return new ApiError(codes, ofText(message).message(), delay);
  }

  /**
   * @param status of the response; 200 for an error inside a stream
   * @param untriedModel the model asked for, if no model has answered the agent yet. Until then no
   *     model has chosen anything in the request, so a message that quotes it can be trusted.
   */
  public Kind kind(int status, Optional<String> untriedModel) {
    if (status == 402 || has(QUOTA_CODES) || OUT_OF_CREDIT.matcher(message).matches()) {
      return Kind.NO_QUOTA;
    }
    if (status == 401
        || status == 403
        || codes.contains("API_KEY_INVALID")
        || codes.contains("FAILED_PRECONDITION")) {
      return Kind.BAD_KEY;
    }
    if (status == 404
        || codes.contains("model_not_found")
        || (untriedModel.filter(message::contains).isPresent()
            && NO_SUCH_MODEL.matcher(message).find())) {
      return Kind.BAD_MODEL;
    }
    if (status == 429) {
      return Kind.RATE_LIMITED;
    }
    // Some local servers report a context overflow with a 500.
    if (status == 413 || has(OVERFLOW) || OVERFLOW.matcher(message).find()) {
      return Kind.CONTEXT_OVERFLOW;
    }
    if (status / 100 == 2) {
      return codes.stream().anyMatch(BAD_REQUEST_CODES::contains)
          ? Kind.REQUEST_REFUSED
          : Kind.STREAM_ERROR;
    }
    return status / 100 == 4 && status != 407 && status != 408
        ? Kind.REQUEST_REFUSED
        : Kind.SERVER_ERROR;
  }

  private boolean has(Pattern pattern) {
    return codes.stream().anyMatch(code -> pattern.matcher(code).lookingAt());
  }
}
