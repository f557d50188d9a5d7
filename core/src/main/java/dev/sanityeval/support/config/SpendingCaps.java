package dev.sanityeval.support.config;

import dev.sanityeval.support.errors.Wording;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The most that a trial or a run may spend. Null means no cap.
 *
 * @param tokens input, cached or not, and output together
 */
public record SpendingCaps(
    @Nullable Double costUsd, @Nullable Long tokens, @Nullable Long requests) {
  public static final SpendingCaps NONE = new SpendingCaps(null, null, null);

  /**
   * @param prefix such as {@code max_trial_}
   */
  public static SpendingCaps read(TomlSection harness, String prefix) {
    return new SpendingCaps(
        harness.positiveNumber(prefix + "cost").orElse(null),
        harness.positiveLong(prefix + "tokens").orElse(null),
        harness.positiveLong(prefix + "requests").orElse(null));
  }

  /** These caps, with the other's for each that is not set. */
  public SpendingCaps over(SpendingCaps other) {
    return new SpendingCaps(
        costUsd != null ? costUsd : other.costUsd,
        tokens != null ? tokens : other.tokens,
        requests != null ? requests : other.requests);
  }

  /** Each cap in words, such as {@code $5} and {@code 100 requests}. */
  public List<String> phrases() {
    return Stream.of(
            Optional.ofNullable(costUsd).map(Wording::dollars),
            Optional.ofNullable(tokens).map(max -> Wording.count(max, "token")),
            Optional.ofNullable(requests).map(max -> Wording.count(max, "request")))
        .flatMap(Optional::stream)
        .toList();
  }
}
