package dev.sanityeval.results.export;

import dev.sanityeval.domain.trial.TrialResult;
import dev.sanityeval.domain.usage.Usage;
import dev.sanityeval.eval.store.StoredTrial;
import dev.sanityeval.support.errors.Wording;
import java.util.Optional;
import java.util.regex.Pattern;

/** Makes values safe to export, whatever the locale or terminal of their reader. */
final class PlainValues {
  private PlainValues() {}

  /** One line, with a visible mark for what a terminal would obey, or XML and UTF-8 cannot hold. */
  static String line(String text) {
    return Wording.printable(Wording.oneLine(text))
        .replaceAll("[\\p{Cs}\\x{FFFE}\\x{FFFF}]", "\uFFFD");
  }

  /** Empty if no call went through the gateway, because the zeros then mean "unknown". */
  static Optional<Usage> knownUsage(TrialResult result) {
    return Optional.ofNullable(result.ledger()).map(_ -> result.usage());
  }

  /** What the tries before the last one spent; empty if that is not known of any. */
  static Optional<Usage> earlierUsage(StoredTrial trial) {
    return trial.earlier().stream().flatMap(one -> knownUsage(one).stream()).reduce(Usage::plus);
  }

  /**
   * Whether its tokens and {@code cost_usd} alone would mislead, or hide dollars that are known.
   */
  static boolean isBounded(Usage usage) {
    return usage.lowerBound() || (usage.costUsd() == null && usage.knownCostUsd() > 0);
  }

  /** JSON with the same value, in which what a terminal would obey or UTF-8 lacks is escaped. */
  static String json(String json) {
    return Pattern.compile("[\\x7F-\\x9F\\u202A-\\u202E\\u2066-\\u2069]|\\p{Cs}")
        .matcher(json)
        .replaceAll(found -> {
          char unit = found.group().charAt(0);
          // Strict readers refuse half a pair, which cutting a long text can leave.
          return "\\\\u%04x".formatted(Character.isSurrogate(unit) ? 0xFFFD : (int) unit);
        });
  }
}
