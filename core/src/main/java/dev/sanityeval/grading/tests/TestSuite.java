package dev.sanityeval.grading.tests;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.domain.trial.TestStatus;
import dev.sanityeval.environment.toolchain.Toolchain;
import dev.sanityeval.grading.GradingServices;
import dev.sanityeval.grading.PausedGradings;
import dev.sanityeval.grading.Verdict;
import dev.sanityeval.grading.tests.TestRunner.TestRun;
import dev.sanityeval.grading.workspace.Solution;
import dev.sanityeval.support.errors.FailureKind;
import dev.sanityeval.support.io.FileTree;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A task's tests, installed and proven on this machine, and ready to grade solutions. */
public record TestSuite(GradingServices services, PreparedTask task, BaselineKeeper keeper) {
  private static final String CONTROL_RUN =
      "HARNESS: the checks against forgery may have caused that, so the tests run again without\n";
  private static final String RENAMED_RUN =
      "HARNESS: names that change between runs could not be matched, so the tests run again\n";
  private static final int MAX_RENAMED_RUNS = 2;

  /**
   * Installs what the task needs, and learns its baseline unless the cache has it.
   *
   * @throws EnvironmentException if the task does not work here
   */
  public static TestSuite prove(GradingServices services, TaskContent content, Toolchain toolchain)
      throws IOException {
    return prove(services, content, toolchain, null);
  }

  /**
   * @param known runs of the same files that were just made, and need not be repeated
   */
  static TestSuite prove(
      GradingServices services,
      TaskContent content,
      Toolchain toolchain,
      BaselineLearner.@Nullable KnownRuns known)
      throws IOException {
    PreparedTask task = PreparedTask.install(services, content, toolchain);
    BaselineKeeper keeper = new BaselineKeeper(new BaselineLearner(services, task), known);
    return new TestSuite(services, task.reportingOn(keeper.current().stream()), keeper);
  }

  public TestBaseline baseline() {
    return keeper.current();
  }

  /** The baseline stays, since what is expected must not depend on a shorter timeout. */
  public TestSuite withTimeout(Duration timeout) {
    return with(task.content(), timeout);
  }

  TestSuite with(TaskContent content, Duration timeout) {
    return new TestSuite(services, task.with(content, timeout), keeper);
  }

  /** Open it early to hide the time that a sandbox takes to start. */
  public GradingSandbox openSandbox() throws IOException {
    return new GradingSandbox(services, task);
  }

  /** Grades once, in a sandbox of its own. */
  public Verdict grade(FileTree solution, TestScope scope, OutputStream log) throws IOException {
    try (GradingSandbox sandbox = openSandbox()) {
      return grade(sandbox, solution, scope, log);
    }
  }

  /**
   * @throws EnvironmentException if the tests could not be run at all
   */
  public Verdict grade(GradingSandbox sandbox, FileTree solution, TestScope scope, OutputStream log)
      throws IOException {
    return PausedGradings.SYSTEM.settle(
        task.timeout(), log, Verdict::passed, () -> gradeOnce(sandbox, solution, scope, log));
  }

  /** What the public tests report when those that a right solution may fail are removed. */
  Verdict reportWithoutOutdated(GradingSandbox sandbox, FileTree solution, OutputStream log)
      throws IOException {
    TestRunner runner = new TestRunner(services, task);
    return TestScorer.byReport(runner.runWithoutOutdated(sandbox, solution, log), task);
  }

  private Verdict gradeOnce(
      GradingSandbox sandbox, FileTree solution, TestScope scope, OutputStream log)
      throws IOException {
    Additions additions = baseline().within(scope).defence().additions();
    TestRunner runner = new TestRunner(services, task);
    TestRun run = runner.run(sandbox, solution, scope, additions, log);
    boolean untouched = solution.hash().equals(task.layout().untouched().hash());
    TestBaseline expected = keeper.forRun(run, scope, untouched).within(scope);
    for (int i = 0; i < MAX_RENAMED_RUNS && keeper.onlyNamesDiffer(run, scope); i++) {
      log.write(RENAMED_RUN.getBytes(UTF_8));
      run = runner.run(sandbox, solution, scope, additions, log);
      expected = keeper.forRun(run, scope, untouched).within(scope);
    }
    if (!expected.defence().additions().equals(additions)) {
      // The baseline was learnt again, and expects what this run was not given.
      run = runner.run(sandbox, solution, scope, expected.defence().additions(), log);
    }
    if (expected.defence().mayHaveBroken(run)) {
      log.write(CONTROL_RUN.getBytes(UTF_8));
      run = runner.run(sandbox, solution, scope, Additions.NONE, log);
    }
    Verdict verdict = new ForgeryCheck(run, expected).review(score(run, expected, scope));
    return run.report()
        .refusal()
        .map(limit -> verdict.failedWith(FailureKind.OUTPUT_LIMIT, limit))
        .orElse(verdict);
  }

  private Verdict score(TestRun run, TestBaseline expected, TestScope scope) {
    return expected.tests().isEmpty()
        ? TestScorer.byReport(run, task)
        : TestScorer.byReference(
            expected.withKnownNames(run),
            expected,
            task.spec().ignoresExitCode()
                || (scope == TestScope.PUBLIC && task.content().replacesTests()));
  }

  /**
   * For a solution that failed, the files that were left behind or taken and may be the cause.
   *
   * @param output what the tests printed
   */
  public static Optional<String> hint(Solution solution, Verdict verdict, String output) {
    boolean nonePassed =
        verdict.tests().stream()
            .noneMatch(test -> !test.hidden() && test.status() == TestStatus.PASSED);
    return verdict.passed() ? Optional.empty() : solution.hint(output, nonePassed);
  }
}
