package dev.sanityeval.config;

import dev.sanityeval.problem.Wording;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The most that a trial or a run may spend. Null is no cap.
 *
 * @param tokens input, cached or not, and output together
 */
public record Caps(@Nullable Double costUsd, @Nullable Long tokens, @Nullable Long requests) {
  public static final Caps NONE = new Caps(null, null, null);

  /**
   * @param prefix such as {@code max_trial_}
   */
  public static Caps read(Section harness, String prefix) {
    return new Caps(
        harness.positiveNumber(prefix + "cost").orElse(null),
        harness.positiveLong(prefix + "tokens").orElse(null),
        harness.positiveLong(prefix + "requests").orElse(null));
  }

  /** These caps, with the other's for each that is not set. */
  public Caps over(Caps other) {
    return new Caps(
        costUsd != null ? costUsd : other.costUsd,
        tokens != null ? tokens : other.tokens,
        requests != null ? requests : other.requests);
  }

  /** Each cap in words, such as {@code $5} and {@code 100 requests}. */
  public List<String> phrases() {
    return Stream.of(
            Optional.ofNullable(costUsd).map(Wording::dollars),
            Optional.ofNullable(tokens).map(most -> Wording.count(most, "token")),
            Optional.ofNullable(requests).map(most -> Wording.count(most, "request")))
        .flatMap(Optional::stream)
        .toList();
  }
}
