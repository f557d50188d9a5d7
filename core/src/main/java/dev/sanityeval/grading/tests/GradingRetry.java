package dev.sanityeval.grading.tests;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.grading.Verdict;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.errors.FailureKind;
import dev.sanityeval.support.io.FileTree;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;

/**
 * Keeps a solution from making its own trial unscored. Tests that cannot be run are tried again. If
 * they still cannot, but do run without the solution, the solution is to blame.
 */
final class GradingRetry {
  private GradingRetry() {}

  /** One run of all the tests. */
  interface Run {
    Verdict run(OutputStream log) throws IOException;
  }

  /**
   * @throws EnvironmentException if the tests do not run on the untouched task either, or the
   *     reference no longer passes
   */
  static Verdict grade(TestSuite suite, GradingSandbox sandbox, FileTree solution, OutputStream log)
      throws IOException {
    return grade(
        out -> suite.grade(sandbox, solution, TestScope.ALL, out),
        out -> suite.grade(solution, TestScope.ALL, out),
        out -> suite.grade(suite.task().layout().untouched(), TestScope.ALL, out),
        log);
  }

  /** The control runs between the two tries, so that a fault which has just ended fails neither. */
  static Verdict grade(Run first, Run again, Run control, OutputStream log) throws IOException {
    try {
      return first.run(log);
    } catch (EnvironmentException e) {
      throwIfTasksFault(e);
      log.write(("HARNESS: " + e.getMessage() + " The tests are run again.\n").getBytes(UTF_8));
    }
    Verdict untouched = control.run(OutputStream.nullOutputStream());
    try {
      return again.run(log);
    } catch (EnvironmentException e) {
      throwIfTasksFault(e);
      log.write(("HARNESS: " + e.getMessage() + "\n").getBytes(UTF_8));
      FailureKind kind =
          e.kind() == FailureKind.HOST_OUT_OF_MEMORY
              ? FailureKind.MEMORY_LIMIT
              : FailureKind.TESTS_MISSING;
      String message = "the solution twice kept the tests from running, though they run without it";
      return new Verdict(
          0,
          untouched.gradedBy(),
          List.of(),
          new ExitStatus(ExitStatus.Reason.NOT_STARTED, 127, Duration.ZERO),
          new Verdict.FailureReason(kind, message));
    }
  }

  /** Only a run of the reference shows that, and the solution has no part in one. */
  private static void throwIfTasksFault(EnvironmentException e) {
    if (BaselineLearner.isTasksFault(e)) {
      throw e;
    }
  }
}
