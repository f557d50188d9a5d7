package dev.sanityeval.grading.cases;

import static java.util.Objects.requireNonNullElse;

import dev.sanityeval.domain.run.CaseOptions;
import dev.sanityeval.domain.trial.CaseMode;

/**
 * The terms of a run on which limits depend.
 *
 * @param latencyScale what the limits on time in all and on the provider's time are multiplied by
 */
public record RunConditions(CaseMode mode, double latencyScale) {
  public static RunConditions of(CaseOptions options) {
    return new RunConditions(
        options.effectiveMode(), requireNonNullElse(options.latencyScale(), 1.0));
  }
}
