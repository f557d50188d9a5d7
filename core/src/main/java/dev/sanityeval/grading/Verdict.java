package dev.sanityeval.grading;

import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.domain.trial.TestResult;
import dev.sanityeval.support.errors.FailureKind;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The score of one solution.
 *
 * @param gradedBy what the score rests on, as results store it
 * @param failure null for a pass
 */
public record Verdict(
    double score,
    String gradedBy,
    List<TestResult> tests,
    ExitStatus exit,
    @Nullable FailureReason failure)
    implements Grade.Outcome {
  /** Why a solution did not pass. */
  public record FailureReason(FailureKind kind, String message) {}

  public boolean passed() {
    return failure == null;
  }

  public Verdict failedWith(FailureKind kind, String message) {
    return new Verdict(score, gradedBy, tests, exit, new FailureReason(kind, message));
  }
}
