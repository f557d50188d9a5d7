package dev.sanityeval.results.report;

import dev.sanityeval.domain.usage.Usage;
import dev.sanityeval.support.errors.Wording;
import java.util.Locale;

/** The words for tokens and cost. A lower bound always says that it is one. */
public final class UsageText {
  public static final String UNKNOWN = "-";
  private static final String AT_LEAST = "at least ";

  private UsageText() {}

  /** For example {@code $1.20} or {@code at least $1.20}; {@link #UNKNOWN} if no part is known. */
  public static String cost(Usage usage) {
    return costPerPass(usage, 1);
  }

  public static String costPerPass(Usage usage, int passes) {
    if (passes == 0 || (usage.costUsd() == null && usage.knownCostUsd() == 0)) {
      return UNKNOWN;
    }
    return (usage.mayCostMore() ? AT_LEAST : "") + Wording.dollars(usage.knownCostUsd() / passes);
  }

  /** Marks words that give the usage's tokens, if those are a lower bound. */
  public static String tokens(Usage usage, String words) {
    return usage.lowerBound() ? AT_LEAST + words : words;
  }

  /** Its tokens and its cost. */
  static String describe(Usage usage) {
    String counts =
        String.format(
            Locale.ROOT,
            "%,d tokens in (%,d cached), %,d out",
            usage.inputTokens(),
            usage.cachedInputTokens(),
            usage.outputTokens());
    String cost = cost(usage);
    return tokens(usage, counts) + ", " + (cost.equals(UNKNOWN) ? "cost unknown" : cost);
  }
}
