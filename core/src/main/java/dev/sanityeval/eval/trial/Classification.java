package dev.sanityeval.eval.trial;

import dev.sanityeval.domain.trial.TrialResult;
import dev.sanityeval.support.errors.FailureKind;
import org.jspecify.annotations.Nullable;

/**
 * How a trial counts.
 *
 * @param failure null for a pass, and for a case that was skipped
 * @param error one sentence on why it did not pass
 */
record Classification(
    TrialResult.Status status,
    double score,
    TrialResult.@Nullable Failure failure,
    @Nullable String error) {
  static Classification skipped(String why) {
    return new Classification(TrialResult.Status.SKIPPED, 0, null, why);
  }

  static Classification unscored(FailureKind kind, String evidence, String error) {
    return failed(TrialResult.Status.UNSCORED, 0, kind, evidence, error);
  }

  static Classification failed(
      TrialResult.Status status, double score, FailureKind kind, String evidence, String error) {
    return new Classification(
        status, score, new TrialResult.Failure(kind.owner(), kind, evidence, false), error);
  }
}
