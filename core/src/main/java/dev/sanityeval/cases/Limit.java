package dev.sanityeval.cases;

import dev.sanityeval.config.Yaml;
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
public record Limit(Map<Mode, Double> values, boolean shared) {
  private static final long MOST = 1_000_000_000_000L;

  static Limit ofAmount(Yaml node) {
    return read(node, value -> value.number(0, (double) MOST));
  }

  static Limit ofCount(Yaml node) {
    return read(node, value -> value.wholeNumber(0, MOST).map(Long::doubleValue));
  }

  static Limit ofTimeout(Yaml node) {
    return read(
        node, value -> value.wholeNumber(1, Duration.ofDays(1).toSeconds()).map(Long::doubleValue));
  }

  private static Limit read(Yaml node, Function<Yaml, Optional<Double>> number) {
    Map<Mode, Double> values = new EnumMap<>(Mode.class);
    for (Mode mode : Mode.values()) {
      number
          .apply(node.isMapping() ? node.get(mode.label()) : node)
          .ifPresent(value -> values.put(mode, value));
    }
    if (node.isMapping()) {
      node.rejectUnknownKeys();
      if (Stream.of(Mode.values()).noneMatch(mode -> node.get(mode.label()).exists())) {
        node.problem("needs a number, or one for each mode, as in {mock: 5, live: 120}.");
      }
    }
    return new Limit(values, !node.isMapping() && !values.isEmpty());
  }

  public Optional<Double> in(Mode mode) {
    return Optional.ofNullable(values.get(mode));
  }
}
