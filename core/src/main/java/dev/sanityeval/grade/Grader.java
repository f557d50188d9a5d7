package dev.sanityeval.grade;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.cache.CacheFolder;
import dev.sanityeval.cases.Evidence;
import dev.sanityeval.config.Consent;
import dev.sanityeval.problem.EnvironmentException;
import dev.sanityeval.problem.Notices;
import dev.sanityeval.problem.Wording;
import dev.sanityeval.sandbox.Containers;
import dev.sanityeval.sandbox.Exit;
import dev.sanityeval.sandbox.Host;
import dev.sanityeval.sandbox.Limits;
import dev.sanityeval.storage.Blake3;
import dev.sanityeval.storage.DurableFiles;
import dev.sanityeval.storage.FileTree;
import dev.sanityeval.storage.Json;
import dev.sanityeval.task.Task;
import dev.sanityeval.task.TaskContent;
import dev.sanityeval.trace.CappedLog;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Grades solutions against what a task's reference and stub do on this machine. */
public final class Grader {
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
  public Grader(TestRunner runner, CacheFolder cache, Notices notices, String conditions) {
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
  public Baseline baseline(Exam exam) throws IOException {
    TaskContent content = exam.content();
    String key =
        Blake3.key(
            BASELINE_RULES,
            conditions,
            exam.timeout().toString(),
            content.hash(),
            exam.kit().toolchain().fingerprint(),
            exam.kit().version() + exam.kit().imageKey());
    Path entry =
        cache.once(
            CacheFolder.Shelf.BASELINES,
            content.task().folderName() + "-" + key,
            folder -> {
              String json = Json.compact(measure(exam));
              DurableFiles.write(Files.createDirectory(folder).resolve(BASELINE_FILE), json);
            });
    return Json.read(entry.resolve(BASELINE_FILE), Baseline.class);
  }

  /**
   * Proves that a task with a reward works here, once for each version of it and of its image.
   *
   * @throws EnvironmentException if it does not
   */
  public RewardGrader byReward(
      Exam exam, Containers containers, Host host, Limits limits, Consent consent)
      throws IOException {
    RewardGrader grader = new RewardGrader(exam, containers, host, limits, consent, runner.cores());
    Task task = exam.content().task();
    String key =
        Blake3.key(
            BASELINE_RULES,
            conditions,
            exam.timeout().toString(),
            exam.content().hash(),
            grader.conditions());
    var _ =
        cache.once(
            CacheFolder.Shelf.BASELINES,
            task.folderName() + "-" + key,
            folder -> {
              notices.info("Proving that " + task.id() + " can be solved (first use only)");
              grader.prove();
              Files.createDirectory(folder);
            });
    return grader;
  }

  /** Made ahead of need, it hides the time that a sandbox takes to start. */
  public Desk desk(Exam exam) throws IOException {
    return runner.desk(exam);
  }

  /** Grades once, at a desk of its own. */
  public Verdict grade(
      Exam exam, Baseline baseline, FileTree solution, Scope scope, OutputStream log)
      throws IOException {
    try (Desk desk = desk(exam)) {
      return grade(desk, baseline, solution, scope, log);
    }
  }

  /**
   * @throws EnvironmentException if the tests could not be run at all
   */
  public Verdict grade(
      Desk desk, Baseline baseline, FileTree solution, Scope scope, OutputStream log)
      throws IOException {
    Exam exam = desk.exam();
    TestRun run = runner.run(desk, solution, scope, log);
    Baseline expected = baseline.within(scope, exam.content());
    return expected.tests().isEmpty()
        ? Scoring.byReport(run, exam.content())
        : Scoring.byReference(
            run, expected, scope == Scope.PUBLIC && !exam.content().outdated().isEmpty());
  }

  private Baseline measure(Exam exam) throws IOException {
    TaskContent content = exam.content();
    String id = content.task().id();
    notices.info("Learning which tests " + id + " has (first use only)");
    if (!content.hasReference()) {
      checkStubRuns(exam);
      return new Baseline(Json.FORMAT_VERSION, List.of(), List.of(), List.of());
    }
    FileTree solution = referenceSolution(exam);
    TestRun reference = runReference(exam, solution);
    TestRun publicOnly =
        content.hiddenTests().paths().isEmpty() && content.outdated().isEmpty()
            ? reference
            : runSteadily(exam, solution, Scope.PUBLIC);
    Baseline baseline =
        Baseline.from(reference, publicOnly, runSteadily(exam, content.untouched(), Scope.ALL));
    if (baseline.tests().stream().allMatch(Baseline.Expected::free)) {
      throw new EnvironmentException(
          "unsound_task",
          "The untouched stub of %s passes every test, so it measures nothing. Add a test that it fails."
              .formatted(id));
    }
    return baseline;
  }

  /** What is measured here is kept, so a run that may have met a passing load is tried again. */
  private TestRun runSteadily(Exam exam, FileTree solution, Scope scope) throws IOException {
    TestRun run = runner.run(exam, solution, scope, OutputStream.nullOutputStream());
    return run.exit().ending() == Exit.Ending.EXITED && run.exit().code() < 128
        ? run
        : runner.run(exam, solution, scope, OutputStream.nullOutputStream());
  }

  /** All that can be shown of a task with no reference. */
  private void checkStubRuns(Exam exam) throws IOException {
    TaskContent content = exam.content();
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    TestRun stub;
    try (CappedLog log = CappedLog.excerpt(printed)) {
      stub = runner.run(exam, content.untouched(), Scope.ALL, log);
    }
    if (stub.exit().suggestsMissingProgram() && stub.report().outcomes().isEmpty()) {
      throw new EnvironmentException(
          "runner_missing",
          "On the untouched stub, the test command of %s %s and reported no test. Install what it calls."
              .formatted(content.task().id(), stub.exit().describe()),
          printed.toString(UTF_8));
    }
    if (stub.report().outcomes().isEmpty()
        && exam.kit().toolchain().missesDependency(printed.toString(UTF_8))) {
      throw new EnvironmentException(
          "setup_failed",
          "%s needs packages from the network, which tests do not have. Fetch them by a [setup] in its task.toml."
              .formatted(content.task().id()),
          printed.toString(UTF_8));
    }
    if (Scoring.byReport(stub, content).passed()) {
      notices.warn(content.task().id() + ": the untouched stub passes, so every agent will");
    }
  }

  private static FileTree referenceSolution(Exam exam) {
    TaskContent content = exam.content();
    List<String> strays = Solution.outOfReach(content.reference(), content, exam.kit().toolchain());
    if (!strays.isEmpty()) {
      throw new EnvironmentException(
          "unsound_task",
          "solution/%s of %s is no source file, so no agent could add it. List it under %s."
              .formatted(
                  strays.getFirst(),
                  content.task().id(),
                  content.tree().isPresent() ? "workspace.editable" : "files.stub"));
    }
    return content.solutionOf(content.reference());
  }

  private TestRun runReference(Exam exam, FileTree solution) throws IOException {
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    TestRun run;
    try (CappedLog log = CappedLog.excerpt(printed)) {
      run = runner.run(exam, solution, Scope.ALL, log);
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
        "reference_failed",
        "The reference of %s does not pass on this machine: %s."
            .formatted(exam.content().task().id(), fault),
        printed.toString(UTF_8));
  }

  /** For the assertions of a case. */
  public Evidence.Commands commands(Exam exam) {
    return runner.commands(exam);
  }
}
