package dev.sanityeval.domain.usage;

import org.jspecify.annotations.Nullable;

/**
 * What was spent on models.
 *
 * @param inputTokens including cached tokens
 * @param costUsd null if no cost is known, or some of the tokens have no price
 * @param knownCostUsd the cost of the tokens that have a price
 * @param lowerBound whether a call ended without its final usage, so that more may have been spent
 */
public record Usage(
    long inputTokens,
    long cachedInputTokens,
    long outputTokens,
    @Nullable Double costUsd,
    double knownCostUsd,
    boolean lowerBound) {
  public static final Usage NONE = new Usage(0, 0, 0, null, 0, false);

  /** A call that was sent, and of which nothing more is known. */
  public static final Usage UNREPORTED = new Usage(0, 0, 0, null, 0, true);

  public static Usage of(Tokens tokens, @Nullable Double costUsd, boolean lowerBound) {
    double known = costUsd == null ? 0 : round(costUsd);
    return new Usage(
        tokens.input(),
        tokens.cached(),
        tokens.output(),
        costUsd == null ? null : known,
        known,
        lowerBound);
  }

  public Usage plus(Usage other) {
    double known = round(knownCostUsd + other.knownCostUsd);
    boolean priced =
        (costUsd != null || other.costUsd != null) && !lacksPrice() && !other.lacksPrice();
    return new Usage(
        inputTokens + other.inputTokens,
        cachedInputTokens + other.cachedInputTokens,
        outputTokens + other.outputTokens,
        priced ? known : null,
        known,
        lowerBound || other.lowerBound);
  }

  /** Whether some of its tokens have no price. */
  public boolean lacksPrice() {
    return costUsd == null && totalTokens() > 0;
  }

  /** Whether the true cost may be above {@link #knownCostUsd}. */
  public boolean mayCostMore() {
    return lowerBound || lacksPrice();
  }

  public long totalTokens() {
    return inputTokens + outputTokens;
  }

  private static double round(double dollars) {
    return Math.round(dollars * 1e9) / 1e9;
  }
}
