package dev.sanityeval.grading.tests;

import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.domain.trial.TestStatus;
import dev.sanityeval.environment.toolchain.InstalledToolchain;
import dev.sanityeval.grading.Captured;
import dev.sanityeval.grading.GradingServices;
import dev.sanityeval.grading.tests.TestRunner.TestRun;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.errors.EnvironmentException.Detail;
import dev.sanityeval.support.errors.FailureKind;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.DurableFiles;
import dev.sanityeval.support.io.FileTree;
import dev.sanityeval.support.io.Json;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Learns which tests a task has, by running its reference and its untouched stub. */
record BaselineLearner(GradingServices services, PreparedTask task) {
  private static final String FILE = "baseline.json";

  /**
   * Measured once for each version of the task and of its toolchain.
   *
   * @throws EnvironmentException if the task does not work here
   */
  TestBaseline baseline() throws IOException {
    InstalledToolchain installed = task.installed();
    String toolchain = task.toolchain().fingerprint() + installed.version() + installed.imageKey();
    return services.proof(
        task.content(),
        toolchain,
        this::measureInto,
        entry -> Json.read(entry.resolve(FILE), TestBaseline.class));
  }

  private void measureInto(Path folder) throws IOException {
    String json = Json.compact(measure());
    DurableFiles.write(Files.createDirectory(folder).resolve(FILE), json);
  }

  private TestBaseline measure() throws IOException {
    services.notices().info("Learning which tests " + task.id() + " has (first use only)");
    if (!task.content().hasReference()) {
      Defence defence = learnDefence(task.layout().untouched(), checkStubRuns()).defence();
      return new TestBaseline(Json.FORMAT_VERSION, List.of(), List.of(), List.of(), defence);
    }
    FileTree solution = referenceSolution();
    DefenceLearner.Learnt learnt = learnDefence(solution, runReference(solution));
    TestRun reference = learnt.run();
    boolean allPublic =
        task.content().hiddenTests().paths().isEmpty() && task.content().outdated().isEmpty();
    TestRun publicOnly = allPublic ? reference : runWithRetry(solution, TestScope.PUBLIC);
    TestBaseline baseline =
        TestBaseline.from(
            reference, publicOnly, runWithRetry(task.layout().untouched(), TestScope.ALL));
    if (baseline.tests().stream().allMatch(TestBaseline.Expected::free)) {
      throw new EnvironmentException(
          FailureKind.UNSOUND_TASK,
          "The untouched stub of %s passes every test, so it measures nothing. Add a test that it fails."
              .formatted(task.id()));
    }
    return baseline.with(learnt.defence());
  }

  private DefenceLearner.Learnt learnDefence(FileTree solution, Captured<TestRun> plain)
      throws IOException {
    DefenceLearner.Runs runs =
        additions -> Captured.of(log -> run(solution, TestScope.ALL, additions, log));
    return new DefenceLearner(task, plain, runs).learn();
  }

  /** The result is cached, so a run that a limit or a signal ended is tried once more. */
  private TestRun runWithRetry(FileTree solution, TestScope scope) throws IOException {
    TestRun run = run(solution, scope, OutputStream.nullOutputStream());
    return run.exit().reason() == ExitStatus.Reason.EXITED && run.exit().code() < 128
        ? run
        : run(solution, scope, OutputStream.nullOutputStream());
  }

  /** The only check that is possible for a task with no reference. */
  private Captured<TestRun> checkStubRuns() throws IOException {
    Captured<TestRun> printed =
        Captured.of(log -> run(task.layout().untouched(), TestScope.ALL, log));
    TestRun stub = printed.value();
    if (stub.exit().suggestsMissingProgram() && stub.report().outcomes().isEmpty()) {
      throw new EnvironmentException(
          FailureKind.RUNNER_MISSING,
          "On the untouched stub, the test command of %s %s and reported no test. Install what it calls."
              .formatted(task.id(), stub.exit().describe()),
          printed.output());
    }
    if (stub.report().outcomes().isEmpty() && task.toolchain().missesDependency(printed.output())) {
      throw new EnvironmentException(
          FailureKind.SETUP_FAILED,
          "%s needs packages from the network, which tests do not have. Fetch them by a [setup] in its task.toml."
              .formatted(task.id()),
          printed.output());
    }
    if (TestScorer.byReport(stub, task.content()).passed()) {
      services.notices().warn(task.id() + ": the untouched stub passes, so every agent will");
    }
    return printed;
  }

  private FileTree referenceSolution() {
    List<String> uncollectable = task.layout().uncollectable(task.content().reference());
    if (!uncollectable.isEmpty()) {
      throw new EnvironmentException(
          FailureKind.UNSOUND_TASK,
          "solution/%s of %s is not a source file, so no agent could add it. List it under %s."
              .formatted(uncollectable.getFirst(), task.id(), task.layout().editableKey()));
    }
    return task.layout().solutionOf(task.content().reference());
  }

  private Captured<TestRun> runReference(FileTree solution) throws IOException {
    Captured<TestRun> printed = Captured.of(log -> run(solution, TestScope.ALL, log));
    TestRun run = printed.value();
    String problem;
    List<String> failed = run.report().namesWith(TestStatus.FAILED);
    if (!failed.isEmpty()) {
      problem = "it fails " + Wording.list(failed, 5);
    } else if (!run.exit().succeeded()) {
      problem = "the test command " + run.exit().describe();
    } else if (run.report().all().noneMatch(TestStatus.PASSED::equals)) {
      problem = "no test was reported; check validation.report";
    } else {
      return printed;
    }
    throw new EnvironmentException(
        FailureKind.REFERENCE_FAILED,
        "The reference of %s does not pass on this machine: %s.".formatted(task.id(), problem),
        printed.output(),
        new Detail(problem, run.exit().reason() == ExitStatus.Reason.TIME_LIMIT));
  }

  private TestRun run(FileTree solution, TestScope scope, OutputStream log) throws IOException {
    return run(solution, scope, Additions.NONE, log);
  }

  private TestRun run(FileTree solution, TestScope scope, Additions additions, OutputStream log)
      throws IOException {
    try (GradingSandbox sandbox = new GradingSandbox(services, task)) {
      return new TestRunner(services, task).run(sandbox, solution, scope, additions, log);
    }
  }
}
