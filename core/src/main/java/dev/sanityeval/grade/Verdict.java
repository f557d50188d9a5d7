package dev.sanityeval.grade;

import dev.sanityeval.sandbox.Exit;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The grade of one solution.
 *
 * @param byReference false for a task with no reference, which is graded by its report alone
 * @param shortfall null for a pass
 */
public record Verdict(
    double score,
    boolean byReference,
    List<TestResult> tests,
    Exit exit,
    @Nullable Shortfall shortfall) {

  /** One test, under the shortest name that tells it from the others. */
  public record TestResult(String name, boolean hidden, TestStatus status) {}

  /** Why a solution did not pass. */
  public record Shortfall(String kind, String message) {}

  public boolean passed() {
    return shortfall == null;
  }
}
