package dev.sanityeval.grading.tests;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.domain.trial.TestStatus;
import dev.sanityeval.grading.GradingServices;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.errors.EnvironmentException.Detail;
import dev.sanityeval.support.errors.FailureKind;
import dev.sanityeval.support.errors.Notices;
import dev.sanityeval.support.errors.Wording;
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

/** Learns which tests a task has, by running its reference and its untouched stub. */
final class BaselineLearner {
  private static final String FILE = "baseline.json";

  private final GradingServices services;
  private final PreparedTask task;
  private final TaskContent content;
  private final TestRunner runner;
  private final Notices notices;

  BaselineLearner(GradingServices services, PreparedTask task) {
    this.services = services;
    this.task = task;
    content = task.content();
    runner = new TestRunner(services, task);
    notices = services.host().notices();
  }

  /**
   * Measured once for each version of the task and of its toolchain.
   *
   * @throws EnvironmentException if the task does not work here
   */
  TestBaseline baseline() throws IOException {
    Path entry =
        services.proof(
            content,
            task.toolchain().fingerprint()
                + task.installed().version()
                + task.installed().imageKey(),
            folder -> {
              String json = Json.compact(measure());
              DurableFiles.write(Files.createDirectory(folder).resolve(FILE), json);
            });
    return Json.read(entry.resolve(FILE), TestBaseline.class);
  }

  private TestBaseline measure() throws IOException {

    String id = content.task().id();
    notices.info("Learning which tests " + id + " has (first use only)");
    if (!content.hasReference()) {
      checkStubRuns();
      return new TestBaseline(Json.FORMAT_VERSION, List.of(), List.of(), List.of());
    }
    FileTree solution = referenceSolution();
    TestRun reference = runReference(solution);
    TestRun publicOnly =
        content.hiddenTests().paths().isEmpty() && content.outdated().isEmpty()
            ? reference
            : runWithRetry(solution, TestScope.PUBLIC);
    TestBaseline baseline =
        TestBaseline.from(
            reference, publicOnly, runWithRetry(task.layout().untouched(), TestScope.ALL));
    if (baseline.tests().stream().allMatch(TestBaseline.Expected::free)) {
      throw new EnvironmentException(
          FailureKind.UNSOUND_TASK,
          "The untouched stub of %s passes every test, so it measures nothing. Add a test that it fails."
              .formatted(id));
    }
    return baseline;
  }

  /** The result is cached, so a run that a limit or a signal ended is tried once more. */
  private TestRun runWithRetry(FileTree solution, TestScope scope) throws IOException {
    TestRun run = runner.run(solution, scope, OutputStream.nullOutputStream());
    return run.exit().reason() == ExitStatus.Reason.EXITED && run.exit().code() < 128
        ? run
        : runner.run(solution, scope, OutputStream.nullOutputStream());
  }

  /** All that can be shown of a task with no reference. */
  private void checkStubRuns() throws IOException {

    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    TestRun stub;
    try (CappedLog log = CappedLog.excerpt(printed)) {
      stub = runner.run(task.layout().untouched(), TestScope.ALL, log);
    }
    if (stub.exit().suggestsMissingProgram() && stub.report().outcomes().isEmpty()) {
      throw new EnvironmentException(
          FailureKind.RUNNER_MISSING,
          "On the untouched stub, the test command of %s %s and reported no test. Install what it calls."
              .formatted(content.task().id(), stub.exit().describe()),
          printed.toString(UTF_8));
    }
    if (stub.report().outcomes().isEmpty()
        && task.toolchain().missesDependency(printed.toString(UTF_8))) {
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

  private FileTree referenceSolution() {

    List<String> uncollectable = task.layout().uncollectable(content.reference());
    if (!uncollectable.isEmpty()) {
      throw new EnvironmentException(
          FailureKind.UNSOUND_TASK,
          "solution/%s of %s is no source file, so no agent could add it. List it under %s."
              .formatted(
                  uncollectable.getFirst(), content.task().id(), task.layout().editableKey()));
    }
    return task.layout().solutionOf(content.reference());
  }

  private TestRun runReference(FileTree solution) throws IOException {
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    TestRun run;
    try (CappedLog log = CappedLog.excerpt(printed)) {
      run = runner.run(solution, TestScope.ALL, log);
    }
    String problem;
    List<String> failed = run.report().namesWith(TestStatus.FAILED);
    if (!failed.isEmpty()) {
      problem = "it fails " + Wording.list(failed, 5);
    } else if (!run.exit().succeeded()) {
      problem = "the test command " + run.exit().describe();
    } else if (run.report().all().noneMatch(TestStatus.PASSED::equals)) {
      problem = "no test was reported; check validation.report";
    } else {
      return run;
    }
    throw new EnvironmentException(
        FailureKind.REFERENCE_FAILED,
        "The reference of %s does not pass on this machine: %s."
            .formatted(content.task().id(), problem),
        printed.toString(UTF_8),
        new Detail(problem, run.exit().reason() == ExitStatus.Reason.TIME_LIMIT));
  }
}
