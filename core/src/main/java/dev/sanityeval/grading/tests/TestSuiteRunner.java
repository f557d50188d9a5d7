package dev.sanityeval.grading.tests;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.domain.task.Task;
import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.domain.trial.TestStatus;
import dev.sanityeval.environment.cache.CacheFolder;
import dev.sanityeval.environment.sandbox.HostServices;
import dev.sanityeval.environment.sandbox.ResourceLimits;
import dev.sanityeval.environment.sandbox.container.ContainerBackend;
import dev.sanityeval.grading.PreparedTask;
import dev.sanityeval.grading.Verdict;
import dev.sanityeval.grading.cases.CaseEvidence;
import dev.sanityeval.grading.reward.RewardRunner;
import dev.sanityeval.grading.workspace.Solution;
import dev.sanityeval.support.config.TaskGrants;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.errors.FailureKind;
import dev.sanityeval.support.errors.Notices;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.Blake3;
import dev.sanityeval.support.io.CappedLog;
import dev.sanityeval.support.io.DurableFiles;
import dev.sanityeval.support.io.FileTree;
import dev.sanityeval.support.io.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Grades solutions against what a task's reference and stub do on this machine. */
public final class TestSuiteRunner {
  /** Raised when a change to the readers or to Baseline outdates the cached baselines. */
  private static final String BASELINE_RULES = "3";

  private static final String BASELINE_FILE = "baseline.json";

  private final TestRunner runner;
  private final CacheFolder cache;
  private final Notices notices;
  private final String conditions;

  /**
   * @param conditions the isolation and limits, under others of which a baseline may not hold
   */
  public TestSuiteRunner(TestRunner runner, CacheFolder cache, Notices notices, String conditions) {
    this.runner = runner;
    this.cache = cache;
    this.notices = notices;
    this.conditions = conditions;
  }

  /**
   * Proves that the task works here, once for each version of it and of its toolchain.
   *
   * @throws EnvironmentException if it does not
   */
  public TestBaseline baseline(PreparedTask prepared) throws IOException {
    TaskContent content = prepared.content();
    String key =
        Blake3.key(
            BASELINE_RULES,
            conditions,
            prepared.timeout().toString(),
            content.hash(),
            prepared.installed().toolchain().fingerprint(),
            prepared.installed().version() + prepared.installed().imageKey());
    Path entry =
        cache.once(
            CacheFolder.Category.BASELINES,
            content.task().folderName() + "-" + key,
            folder -> {
              String json = Json.compact(measure(prepared));
              DurableFiles.write(Files.createDirectory(folder).resolve(BASELINE_FILE), json);
            });
    return Json.read(entry.resolve(BASELINE_FILE), TestBaseline.class);
  }

  /**
   * Proves that a task with a reward works here, once for each version of it and of its image.
   *
   * @throws EnvironmentException if it does not
   */
  public RewardRunner byReward(
      PreparedTask prepared,
      ContainerBackend containers,
      HostServices host,
      ResourceLimits limits,
      TaskGrants grants)
      throws IOException {
    RewardRunner grader =
        new RewardRunner(prepared, containers, host, limits, grants, runner.cores());
    Task task = prepared.content().task();
    String key =
        Blake3.key(
            BASELINE_RULES,
            conditions,
            prepared.timeout().toString(),
            prepared.content().hash(),
            grader.conditions());
    var _ =
        cache.once(
            CacheFolder.Category.BASELINES,
            task.folderName() + "-" + key,
            folder -> {
              notices.info("Proving that " + task.id() + " can be solved (first use only)");
              grader.prove();
              Files.createDirectory(folder);
            });
    return grader;
  }

  /** Made ahead of need, it hides the time that a sandbox takes to start. */
  public GradingSandbox gradingSandbox(PreparedTask prepared) throws IOException {
    return runner.gradingSandbox(prepared);
  }

  /** Grades once, at a desk of its own. */
  public Verdict grade(
      PreparedTask prepared,
      TestBaseline baseline,
      FileTree solution,
      TestScope scope,
      OutputStream log)
      throws IOException {
    try (GradingSandbox gradingSandbox = gradingSandbox(prepared)) {
      return grade(gradingSandbox, baseline, solution, scope, log);
    }
  }

  /**
   * @throws EnvironmentException if the tests could not be run at all
   */
  public Verdict grade(
      GradingSandbox gradingSandbox,
      TestBaseline baseline,
      FileTree solution,
      TestScope scope,
      OutputStream log)
      throws IOException {
    PreparedTask prepared = gradingSandbox.prepared();
    TestRun run = runner.run(gradingSandbox, solution, scope, log);
    TestBaseline expected = baseline.within(scope, prepared.content());
    return expected.tests().isEmpty()
        ? TestScorer.byReport(run, prepared.content())
        : TestScorer.byReference(
            run, expected, scope == TestScope.PUBLIC && !prepared.content().outdated().isEmpty());
  }

  private TestBaseline measure(PreparedTask prepared) throws IOException {
    TaskContent content = prepared.content();
    String id = content.task().id();
    notices.info("Learning which tests " + id + " has (first use only)");
    if (!content.hasReference()) {
      checkStubRuns(prepared);
      return new TestBaseline(Json.FORMAT_VERSION, List.of(), List.of(), List.of());
    }
    FileTree solution = referenceSolution(prepared);
    TestRun reference = runReference(prepared, solution);
    TestRun publicOnly =
        content.hiddenTests().paths().isEmpty() && content.outdated().isEmpty()
            ? reference
            : runSteadily(prepared, solution, TestScope.PUBLIC);
    TestBaseline baseline =
        TestBaseline.from(
            reference, publicOnly, runSteadily(prepared, content.untouched(), TestScope.ALL));
    if (baseline.tests().stream().allMatch(TestBaseline.Expected::free)) {
      throw new EnvironmentException(
          FailureKind.UNSOUND_TASK,
          "The untouched stub of %s passes every test, so it measures nothing. Add a test that it fails."
              .formatted(id));
    }
    return baseline;
  }

  /** What is measured here is kept, so a run that may have met a passing load is tried again. */
  private TestRun runSteadily(PreparedTask prepared, FileTree solution, TestScope scope)
      throws IOException {
    TestRun run = runner.run(prepared, solution, scope, OutputStream.nullOutputStream());
    return run.exit().reason() == ExitStatus.Reason.EXITED && run.exit().code() < 128
        ? run
        : runner.run(prepared, solution, scope, OutputStream.nullOutputStream());
  }

  /** All that can be shown of a task with no reference. */
  private void checkStubRuns(PreparedTask prepared) throws IOException {
    TaskContent content = prepared.content();
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    TestRun stub;
    try (CappedLog log = CappedLog.excerpt(printed)) {
      stub = runner.run(prepared, content.untouched(), TestScope.ALL, log);
    }
    if (stub.exit().suggestsMissingProgram() && stub.report().outcomes().isEmpty()) {
      throw new EnvironmentException(
          FailureKind.RUNNER_MISSING,
          "On the untouched stub, the test command of %s %s and reported no test. Install what it calls."
              .formatted(content.task().id(), stub.exit().describe()),
          printed.toString(UTF_8));
    }
    if (stub.report().outcomes().isEmpty()
        && prepared.installed().toolchain().missesDependency(printed.toString(UTF_8))) {
      throw new EnvironmentException(
          FailureKind.SETUP_FAILED,
          "%s needs packages from the network, which tests do not have. Fetch them by a [setup] in its task.toml."
              .formatted(content.task().id()),
          printed.toString(UTF_8));
    }
    if (TestScorer.byReport(stub, content).passed()) {
      notices.warn(content.task().id() + ": the untouched stub passes, so every agent will");
    }
  }

  private static FileTree referenceSolution(PreparedTask prepared) {
    TaskContent content = prepared.content();
    List<String> orphans =
        Solution.outOfReach(content.reference(), content, prepared.installed().toolchain());
    if (!orphans.isEmpty()) {
      throw new EnvironmentException(
          FailureKind.UNSOUND_TASK,
          "solution/%s of %s is no source file, so no agent could add it. List it under %s."
              .formatted(
                  orphans.getFirst(),
                  content.task().id(),
                  content.tree().isPresent() ? "workspace.editable" : "files.stub"));
    }
    return content.solutionOf(content.reference());
  }

  private TestRun runReference(PreparedTask prepared, FileTree solution) throws IOException {
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    TestRun run;
    try (CappedLog log = CappedLog.excerpt(printed)) {
      run = runner.run(prepared, solution, TestScope.ALL, log);
    }
    String fault;
    List<String> failed = run.report().namesWith(TestStatus.FAILED);
    if (!failed.isEmpty()) {
      fault = "it fails " + Wording.list(failed, 5);
    } else if (!run.exit().succeeded()) {
      fault = "the test command " + run.exit().describe();
    } else if (run.report().all().noneMatch(TestStatus.PASSED::equals)) {
      fault = "no test was reported; check validation.report";
    } else {
      return run;
    }
    throw new EnvironmentException(
        FailureKind.REFERENCE_FAILED,
        "The reference of %s does not pass on this machine: %s."
            .formatted(prepared.content().task().id(), fault),
        printed.toString(UTF_8));
  }

  /** For the assertions of a case. */
  public CaseEvidence.Commands commands(PreparedTask prepared) {
    return runner.commands(prepared);
  }
}
