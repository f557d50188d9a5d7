package dev.sanityeval.grading.cases;

import dev.sanityeval.domain.trial.CaseMode;
import dev.sanityeval.support.config.ConfigNode;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A number that may differ by mode, or be set in only one.
 *
 * @param shared whether one number was written for both modes
 */
public record ModeLimit(Map<CaseMode, Double> values, boolean shared) {
  private static final long MAX = 1_000_000_000_000L;

  static ModeLimit ofAmount(ConfigNode node) {
    return read(node, value -> value.number(0, (double) MAX));
  }

  static ModeLimit ofCount(ConfigNode node) {
    return read(node, value -> value.wholeNumber(0, MAX).map(Long::doubleValue));
  }

  static ModeLimit ofTimeout(ConfigNode node) {
    return read(
        node, value -> value.wholeNumber(1, Duration.ofDays(1).toSeconds()).map(Long::doubleValue));
  }

  private static ModeLimit read(ConfigNode node, Function<ConfigNode, Optional<Double>> number) {
    Map<CaseMode, Double> values = new EnumMap<>(CaseMode.class);
    for (CaseMode mode : CaseMode.values()) {
      number
          .apply(node.isMapping() ? node.get(mode.label()) : node)
          .ifPresent(value -> values.put(mode, value));
    }
    if (node.isMapping()) {
      node.rejectUnknownKeys();
      if (Stream.of(CaseMode.values()).noneMatch(mode -> node.get(mode.label()).exists())) {
        node.problem("needs a number, or one for each mode, as in {mock: 5, live: 120}.");
      }
    }
    return new ModeLimit(values, !node.isMapping() && !values.isEmpty());
  }

  public Optional<Double> in(CaseMode mode) {
    return Optional.ofNullable(values.get(mode));
  }
}
