package dev.sanityeval.cases;

import static java.util.stream.Collectors.joining;

import dev.sanityeval.config.Yaml;
import dev.sanityeval.problem.Wording;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** {@code latency}, {@code tokens}, {@code cost} and {@code turns}. */
record LimitCheck(Map<Measure, Limit> limits) implements Check {
  /**
   * @param keys the key of each measure that this type of assertion has
   */
  static LimitCheck read(Yaml node, Map<Measure, String> keys) {
    Map<Measure, Limit> limits = new EnumMap<>(Measure.class);
    Map<Measure, String> ordered = new EnumMap<>(keys);
    ordered.forEach((measure, key) -> {
      Yaml value = node.get(key);
      if (value.exists()) {
        limits.put(
            measure,
            measure.isTime() || measure == Measure.COST
                ? Limit.ofAmount(value)
                : Limit.ofCount(value));
      }
    });
    if (limits.isEmpty()) {
      node.fault(
          "this assertion has no limit. Give " + String.join(" or ", ordered.values()) + ".");
    }
    return new LimitCheck(limits);
  }

  boolean limits(Measure measure, Mode mode) {
    return limits.containsKey(measure) && limits.get(measure).in(mode).isPresent();
  }

  @Override
  public boolean appliesIn(Mode mode) {
    return limits.keySet().stream().anyMatch(measure -> limits(measure, mode));
  }

  private Map<Measure, Double> bounds(Footing footing) {
    Map<Measure, Double> bounds = new EnumMap<>(Measure.class);
    limits.forEach((measure, limit) ->
        limit
            .in(footing.mode())
            .ifPresent(most -> bounds.put(measure, most * measure.scale(footing))));
    return bounds;
  }

  @Override
  public Expectation expectation(Footing footing) {
    Map<Measure, Double> bounds = bounds(footing);
    boolean scaled = bounds.keySet().stream().anyMatch(measure -> measure.scale(footing) != 1);
    return new Expectation(
        "the agent",
        bounds.entrySet().stream()
            .map(bound -> bound.getKey().describe(bound.getValue()))
            .collect(
                joining(
                    " and ",
                    "stay within ",
                    scaled ? " (scaled by " + Wording.number(footing.latencyScale()) + ")" : "")));
  }

  @Override
  public Finding look(Evidence evidence) {
    boolean within = true;
    Set<String> actual = new LinkedHashSet<>();
    for (Map.Entry<Measure, Double> bound : bounds(evidence.footing()).entrySet()) {
      Measure measure = bound.getKey();
      Optional<Double> amount = measure.of(evidence);
      if (amount.isEmpty()) {
        return new Finding(
            Finding.Truth.UNKNOWN,
            evidence.usage() == null
                ? "the provider did not say what its answers used"
                : "the model has no price; name it with --model, or add one under [prices]");
      }
      within &= amount.get() <= bound.getValue();
      actual.add(measure.isTime() ? evidence.latency().describe() : measure.describe(amount.get()));
    }
    return Finding.of(within, "it took " + String.join(" and ", actual));
  }
}
