package dev.sanityeval.importer;

import dev.sanityeval.authoring.Proof;
import dev.sanityeval.grade.Baseline;
import dev.sanityeval.grade.Exam;
import dev.sanityeval.grade.Scope;
import dev.sanityeval.grade.TestStatus;
import dev.sanityeval.grade.Verdict;
import dev.sanityeval.problem.EnvironmentException;
import dev.sanityeval.problem.Wording;
import dev.sanityeval.run.Workbench;
import dev.sanityeval.task.TaskContent;
import dev.sanityeval.toolchain.Toolchain;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;

/** Asks of a commit's task all that {@code task check} does, and what only a history calls for. */
final class CommitProof {
  private static final int MOST_NAMED = 3;

  private CommitProof() {}

  /**
   * @return why the task is not sound, if it is not
   * @throws EnvironmentException if its set-up fails, or its tests do not pass with the reference
   */
  static Optional<String> fault(
      Workbench bench, TaskContent content, Toolchain toolchain, int repeat) throws IOException {
    Exam exam = bench.exam(content, toolchain);
    Baseline baseline;
    try {
      baseline = bench.grader().baseline(exam);
    } catch (EnvironmentException e) {
      if (e.kind().equals("unsound_task")) {
        return Optional.of("its tests pass without its change");
      }
      throw e;
    }
    // A test that lies in the source, or is named after it, would be expected of every agent.
    List<String> brought =
        untouched(bench, exam, baseline, Scope.PUBLIC).tests().stream()
            .filter(test -> test.status() == TestStatus.MISSING)
            .map(Verdict.TestResult::name)
            .toList();
    if (!brought.isEmpty()) {
      return Optional.of(
          "some tests run only with its own source, so another solution might lack them: "
              + Wording.list(brought, MOST_NAMED));
    }
    // The baseline and the proof each run the parent once more.
    for (int i = 2; i < repeat; i++) {
      if (untouched(bench, exam, baseline, Scope.ALL).score() > 0) {
        return Optional.of("its tests are flaky: they fail without its change only now and then");
      }
    }
    return new Proof(bench, content, toolchain).run(repeat).faults().stream().findFirst();
  }

  private static Verdict untouched(Workbench bench, Exam exam, Baseline baseline, Scope scope)
      throws IOException {
    return bench
        .grader()
        .grade(exam, baseline, exam.content().untouched(), scope, OutputStream.nullOutputStream());
  }
}
