package dev.sanityeval.domain.usage;

import org.jspecify.annotations.Nullable;

/**
 * What was spent on models.
 *
 * @param inputTokens including cached tokens
 * @param costUsd null when it is not known
 */
public record Usage(
    long inputTokens, long cachedInputTokens, long outputTokens, @Nullable Double costUsd) {
  public static final Usage NONE = new Usage(0, 0, 0, null);

  public static Usage of(Tokens tokens, @Nullable Double costUsd) {
    return new Usage(
        tokens.input(), tokens.cached(), tokens.output(), costUsd == null ? null : round(costUsd));
  }

  /** The cost of the sum is unknown if the cost of either part is. */
  public Usage plus(Usage other) {
    if (equals(NONE) || other.equals(NONE)) {
      return equals(NONE) ? other : this;
    }
    return new Usage(
        inputTokens + other.inputTokens,
        cachedInputTokens + other.cachedInputTokens,
        outputTokens + other.outputTokens,
        costUsd == null || other.costUsd == null ? null : round(costUsd + other.costUsd));
  }

  private static double round(double dollars) {
    return Math.round(dollars * 1e9) / 1e9;
  }
}
