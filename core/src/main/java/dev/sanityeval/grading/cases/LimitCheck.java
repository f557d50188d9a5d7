package dev.sanityeval.grading.cases;

import static java.util.stream.Collectors.joining;

import dev.sanityeval.domain.trial.CaseMode;
import dev.sanityeval.domain.usage.Usage;
import dev.sanityeval.support.config.ConfigNode;
import dev.sanityeval.support.errors.Wording;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** {@code latency}, {@code tokens}, {@code cost} and {@code turns}. */
record LimitCheck(Map<Measure, ModeLimit> limits) implements AssertionCheck {
  static LimitCheck read(String type, ConfigNode node) {
    Map<Measure, ModeLimit> limits = new EnumMap<>(Measure.class);
    List<Measure> measures =
        Stream.of(Measure.values()).filter(one -> one.assertionType.equals(type)).toList();
    for (Measure measure : measures) {
      ConfigNode value = node.get(measure.key);
      if (value.exists()) {
        boolean isAmount = measure.isTime() || measure == Measure.COST;
        limits.put(measure, isAmount ? ModeLimit.ofAmount(value) : ModeLimit.ofCount(value));
      }
    }
    if (limits.isEmpty()) {
      String keys = measures.stream().map(one -> one.key).collect(joining(" or "));
      node.error("this assertion has no limit. Give " + keys + ".");
    }
    return new LimitCheck(limits);
  }

  boolean isLatency() {
    return limits.keySet().stream().allMatch(Measure::isTime);
  }

  boolean limits(Measure measure, CaseMode mode) {
    return limits.containsKey(measure) && limits.get(measure).in(mode).isPresent();
  }

  @Override
  public boolean appliesIn(CaseMode mode) {
    return limits.keySet().stream().anyMatch(measure -> limits(measure, mode));
  }

  private Map<Measure, Double> bounds(RunConditions conditions) {
    Map<Measure, Double> bounds = new EnumMap<>(Measure.class);
    limits.forEach((measure, limit) ->
        limit
            .in(conditions.mode())
            .ifPresent(max -> bounds.put(measure, max * measure.scale(conditions))));
    return bounds;
  }

  @Override
  public Expectation expectation(RunConditions conditions) {
    Map<Measure, Double> bounds = bounds(conditions);
    boolean scaled = bounds.keySet().stream().anyMatch(measure -> measure.scale(conditions) != 1);
    String scale = scaled ? " (scaled by " + Wording.number(conditions.latencyScale()) + ")" : "";
    return new Expectation(
        "the agent",
        bounds.entrySet().stream()
            .map(bound -> bound.getKey().describe(bound.getValue()))
            .collect(joining(" and ", "stay within ", scale)));
  }

  @Override
  public CheckResult check(CaseEvidence evidence) {
    boolean within = true;
    boolean isLowerBound = evidence.usage() != null && evidence.usage().lowerBound();
    Set<String> actual = new LinkedHashSet<>();
    for (Map.Entry<Measure, Double> bound : bounds(evidence.conditions()).entrySet()) {
      Measure measure = bound.getKey();
      Optional<Double> amount = measure.of(evidence);
      if (amount.isEmpty()) {
        return CheckResult.unknown(
            evidence.usage() == null
                ? "the provider did not say what its answers used"
                : "the model has no price; name it with --model, or add one under [prices]");
      }
      within &= amount.get() <= bound.getValue();
      String prefix = measure != Measure.TURNS && isLowerBound ? "at least " : "";
      actual.add(
          measure.isTime()
              ? evidence.latency().describe()
              : prefix + measure.describe(amount.get()));
    }
    return CheckResult.of(within, "it took " + String.join(" and ", actual));
  }

  /** What an assertion can put a limit on. */
  enum Measure {
    SECONDS("latency", "max_seconds", "s"),
    PROVIDER_SECONDS("latency", "max_provider_seconds", "s of provider time"),
    TOOL_SECONDS("latency", "max_tool_seconds", "s of tool time"),
    TOKENS("tokens", "max", "tokens"),
    INPUT_TOKENS("tokens", "max_input", "input tokens"),
    OUTPUT_TOKENS("tokens", "max_output", "output tokens"),
    COST("cost", "max_usd", "USD"),
    TURNS("turns", "max", "turns");
    final String assertionType;
    final String key;
    private final String unit;

    Measure(String assertionType, String key, String unit) {
      this.assertionType = assertionType;
      this.key = key;
      this.unit = unit;
    }

    String describe(double amount) {
      return this == COST
          ? "$" + Wording.number(amount)
          : Wording.number(Math.round(amount * 1e6) / 1e6) + " " + unit;
    }

    boolean isTime() {
      return this == SECONDS || this == PROVIDER_SECONDS || this == TOOL_SECONDS;
    }

    /** A slow relay does not slow the tools. */
    double scale(RunConditions conditions) {
      return this == SECONDS || this == PROVIDER_SECONDS ? conditions.latencyScale() : 1;
    }

    /** Empty if it is not known. */
    Optional<Double> of(CaseEvidence evidence) {
      Optional<Usage> usage = Optional.ofNullable(evidence.usage());
      return switch (this) {
        case SECONDS -> Optional.of(evidence.latency().seconds());
        case PROVIDER_SECONDS -> Optional.of(evidence.latency().providerSeconds());
        case TOOL_SECONDS -> Optional.of(evidence.latency().toolSeconds());
        case TOKENS -> usage.map(used -> (double) (used.inputTokens() + used.outputTokens()));
        case INPUT_TOKENS -> usage.map(used -> (double) used.inputTokens());
        case OUTPUT_TOKENS -> usage.map(used -> (double) used.outputTokens());
        // Zero tokens cost nothing, even with no known price.
        case COST ->
            usage.flatMap(used ->
                used.inputTokens() + used.outputTokens() == 0
                    ? Optional.of(0.0)
                    : Optional.ofNullable(used.costUsd()));
        case TURNS -> Optional.of((double) evidence.turns());
      };
    }
  }
}
