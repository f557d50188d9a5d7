package dev.sanityeval.grading.cases;

import static java.util.stream.Collectors.joining;

import dev.sanityeval.domain.trial.CaseMode;
import dev.sanityeval.support.config.YamlNode;
import dev.sanityeval.support.errors.Wording;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** {@code latency}, {@code tokens}, {@code cost} and {@code turns}. */
record LimitCheck(Map<Measure, ModeLimit> limits) implements AssertionCheck {
  /**
   * @param keys the key of each measure that this type of assertion has
   */
  static LimitCheck read(YamlNode node, Map<Measure, String> keys) {
    Map<Measure, ModeLimit> limits = new EnumMap<>(Measure.class);
    Map<Measure, String> ordered = new EnumMap<>(keys);
    ordered.forEach((measure, key) -> {
      YamlNode value = node.get(key);
      if (value.exists()) {
        limits.put(
            measure,
            measure.isTime() || measure == Measure.COST
                ? ModeLimit.ofAmount(value)
                : ModeLimit.ofCount(value));
      }
    });
    if (limits.isEmpty()) {
      node.fault(
          "this assertion has no limit. Give " + String.join(" or ", ordered.values()) + ".");
    }
    return new LimitCheck(limits);
  }

  boolean limits(Measure measure, CaseMode mode) {
    return limits.containsKey(measure) && limits.get(measure).in(mode).isPresent();
  }

  @Override
  public boolean appliesIn(CaseMode mode) {
    return limits.keySet().stream().anyMatch(measure -> limits(measure, mode));
  }

  private Map<Measure, Double> bounds(RunConditions runConditions) {
    Map<Measure, Double> bounds = new EnumMap<>(Measure.class);
    limits.forEach((measure, limit) ->
        limit
            .in(runConditions.mode())
            .ifPresent(max -> bounds.put(measure, max * measure.scale(runConditions))));
    return bounds;
  }

  @Override
  public Expectation expectation(RunConditions runConditions) {
    Map<Measure, Double> bounds = bounds(runConditions);
    boolean scaled =
        bounds.keySet().stream().anyMatch(measure -> measure.scale(runConditions) != 1);
    return new Expectation(
        "the agent",
        bounds.entrySet().stream()
            .map(bound -> bound.getKey().describe(bound.getValue()))
            .collect(
                joining(
                    " and ",
                    "stay within ",
                    scaled
                        ? " (scaled by " + Wording.number(runConditions.latencyScale()) + ")"
                        : "")));
  }

  @Override
  public CheckResult look(CaseEvidence evidence) {
    boolean within = true;
    Set<String> actual = new LinkedHashSet<>();
    for (Map.Entry<Measure, Double> bound : bounds(evidence.runConditions()).entrySet()) {
      Measure measure = bound.getKey();
      Optional<Double> amount = measure.of(evidence);
      if (amount.isEmpty()) {
        return new CheckResult(
            CheckResult.Truth.UNKNOWN,
            evidence.usage() == null
                ? "the provider did not say what its answers used"
                : "the model has no price; name it with --model, or add one under [prices]");
      }
      within &= amount.get() <= bound.getValue();
      actual.add(measure.isTime() ? evidence.latency().describe() : measure.describe(amount.get()));
    }
    return CheckResult.of(within, "it took " + String.join(" and ", actual));
  }
}
