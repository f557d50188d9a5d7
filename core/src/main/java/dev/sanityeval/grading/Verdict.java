package dev.sanityeval.grading;

import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.domain.trial.TestResult;
import dev.sanityeval.support.errors.FailureKind;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The grade of one solution.
 *
 * @param byReference false for a task with no reference, which is graded by its report alone
 * @param failure null for a pass
 */
public record Verdict(
    double score,
    boolean byReference,
    List<TestResult> tests,
    ExitStatus exit,
    @Nullable FailureReason failure) {

  /** Why a solution did not pass. */
  public record FailureReason(FailureKind kind, String message) {}

  public boolean passed() {
    return failure == null;
  }
}
