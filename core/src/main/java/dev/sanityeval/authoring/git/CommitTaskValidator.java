package dev.sanityeval.authoring.git;

import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.domain.trial.TestResult;
import dev.sanityeval.domain.trial.TestStatus;
import dev.sanityeval.environment.toolchain.Toolchain;
import dev.sanityeval.eval.trial.TrialServices;
import dev.sanityeval.grading.Verdict;
import dev.sanityeval.grading.tests.TaskValidator;
import dev.sanityeval.grading.tests.TestScope;
import dev.sanityeval.grading.tests.TestSuite;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.errors.FailureKind;
import dev.sanityeval.support.errors.Wording;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;

/** Asks of a commit's task all that {@code task check} does, and what only a history calls for. */
final class CommitTaskValidator {
  private static final int MAX_NAMED = 3;

  private CommitTaskValidator() {}

  /**
   * @return why the task is not sound, if it is not
   * @throws EnvironmentException if its set-up fails, or its tests do not pass with the reference
   */
  static Optional<String> fault(
      TrialServices services, TaskContent content, Toolchain toolchain, int repeat)
      throws IOException {
    TestSuite suite;
    try {
      suite = TestSuite.prove(services.grading(), content, toolchain);
    } catch (EnvironmentException e) {
      if (e.kind() == FailureKind.UNSOUND_TASK) {
        return Optional.of("its tests pass without its change");
      }
      throw e;
    }
    // A test that lies in the source, or is named after it, would be expected of every agent.
    List<String> brought =
        untouched(suite, TestScope.PUBLIC).tests().stream()
            .filter(test -> test.status() == TestStatus.MISSING)
            .map(TestResult::name)
            .toList();
    if (!brought.isEmpty()) {
      return Optional.of(
          "some tests run only with its own source, so another solution might lack them: "
              + Wording.list(brought, MAX_NAMED));
    }
    // The baseline and the proof each run the parent once more.
    for (int i = 2; i < repeat; i++) {
      if (untouched(suite, TestScope.ALL).score() > 0) {
        return Optional.of("its tests are flaky: they fail without its change only now and then");
      }
    }
    return new TaskValidator(suite).run(repeat).faults().stream().findFirst();
  }

  private static Verdict untouched(TestSuite suite, TestScope scope) throws IOException {
    return suite.grade(suite.task().layout().untouched(), scope, OutputStream.nullOutputStream());
  }
}
