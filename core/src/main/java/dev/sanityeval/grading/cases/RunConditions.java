package dev.sanityeval.grading.cases;

import static java.util.Objects.requireNonNullElse;

import dev.sanityeval.domain.run.CaseOptions;
import dev.sanityeval.domain.trial.CaseMode;

/**
 * The settings of a run that limits depend on.
 *
 * @param latencyScale multiplies the limits on total time and on provider time
 */
public record RunConditions(CaseMode mode, double latencyScale) {
  public static RunConditions of(CaseOptions options) {
    return new RunConditions(
        options.effectiveMode(), requireNonNullElse(options.latencyScale(), 1.0));
  }
}
