package dev.sanityeval.grading.cases;

import dev.sanityeval.domain.usage.Usage;
import dev.sanityeval.support.errors.Wording;
import java.util.Optional;

/** What an assertion can put a limit on. */
enum Measure {
  SECONDS("s"),
  PROVIDER_SECONDS("s of provider time"),
  TOOL_SECONDS("s of tool time"),
  TOKENS("tokens"),
  INPUT_TOKENS("input tokens"),
  OUTPUT_TOKENS("output tokens"),
  COST("USD"),
  TURNS("turns");

  private final String unit;

  Measure(String unit) {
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
  double scale(RunConditions runConditions) {
    return this == SECONDS || this == PROVIDER_SECONDS ? runConditions.latencyScale() : 1;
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
      // No token costs nothing at any price.
      case COST ->
          usage.flatMap(used ->
              used.inputTokens() + used.outputTokens() == 0
                  ? Optional.of(0.0)
                  : Optional.ofNullable(used.costUsd()));
      case TURNS -> Optional.of((double) evidence.turns());
    };
  }
}
