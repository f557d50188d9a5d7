package dev.sanityeval.authoring.git;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sanityeval.authoring.project.ProjectDetector;
import dev.sanityeval.authoring.project.ProjectSetup;
import dev.sanityeval.domain.task.TestReportFormat;
import dev.sanityeval.domain.task.WorkspaceSpec.Tree;
import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.grading.tests.TestSurvey;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.errors.FailureKind;
import dev.sanityeval.support.errors.Notices;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.FileTree;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/**
 * Runs the tests of the newest commit, so that what keeps them from running shows before any
 * history is walked.
 */
record NewestCommitCheck(MiningTools tools) {
  private static final int DEFAULT_SECONDS = 900;

  /** Room for a slower solution, a loaded machine and the defence against forgery. */
  private static final int TIMEOUT_FACTOR = 4;

  /**
   * How the tests ran.
   *
   * @param testSeconds the timeout for the tasks
   */
  record Result(
      ProjectDetector.Way way, ProjectSetup setup, TestSurvey.Run run, long testSeconds) {}

  /**
   * Tries each way in turn, and takes the first under which the tests pass, else the best.
   *
   * @throws EnvironmentException if no test passes under any, with the first way's cause
   */
  Result run() throws IOException {
    Result best = null;
    EnvironmentException firstFailure = null;
    for (ProjectDetector.Way way : tools.source().ways) {
      if (best != null && !Objects.equals(best.way().tool(), way.tool())) {
        break;
      }
      try {
        Result result = tryWay(way);
        TestSurvey.Run run = result.run();
        tools
            .services()
            .notices()
            .info(
                "The tests run: %d pass and %d fail, in %d s%s"
                    .formatted(
                        run.passed().size(),
                        run.failed().size(),
                        run.exit().elapsed().toSeconds(),
                        run.exit().succeeded() ? "" : ". The command " + run.exit().describe()));
        if (best == null || result.run().passed().size() > best.run().passed().size()) {
          best = result;
        }
        if (result.run().exit().succeeded() && result.run().failed().isEmpty()) {
          break;
        }
      } catch (EnvironmentException e) {
        boolean timedOut = e.detail() != null && e.detail().timedOut();
        if (!TaskMiner.PROJECTS_FAULTS.contains(e.kind()) || (timedOut && best == null)) {
          throw e;
        }
        firstFailure = requireNonNullElse(firstFailure, e);
        if (!way.equals(tools.source().ways.getLast())) {
          tools
              .services()
              .notices()
              .info(
                  "That did not work: "
                      + e.getMessage()
                          .replace(", as shown above", "")
                          .replaceFirst("(?s)\\. .*", ""));
          tools.services().notices().detail(e.log());
        }
      }
    }
    if (best == null) {
      throw requireNonNull(firstFailure);
    }
    report(best);
    return best;
  }

  private Result tryWay(ProjectDetector.Way way) throws IOException {
    SourceRepository source = tools.source();
    FileTree files = source.newest.files();
    ProjectSetup setup = source.detector.setup(way, files);
    String commit = source.mainLine.getFirst();
    tools
        .services()
        .notices()
        .info("Trying the newest commit, " + commit.substring(0, 8) + ". " + setup.describe());
    Integer given = tools.options().testSeconds();
    FileRoles roles = tools.options().rolesIn(files, setup);
    var description =
        new MinedTask.Description(
            "",
            "",
            roles.editable(),
            roles.tests(files.paths()),
            List.of(),
            requireNonNullElse(given, DEFAULT_SECONDS));
    try (MinedTask task =
        new MinedTask(
            tools.options().output(),
            tools.shared(),
            tools.options().name() + "-newest",
            setup,
            description)) {
      task.share(Tree.WORKSPACE, files.with(setup.wrapperFor(files)));
      task.share(Tree.HISTORY, tools.history(commit, source.newest, setup));
      task.writePrompt("");
      TestSurvey.Run run;
      try {
        run = tools.survey(task.load(Set.of(), false)).runAsGiven();
      } catch (EnvironmentException e) {
        throw explained(e, setup);
      }
      if (run.passed().isEmpty() || run.exit().reason() != ExitStatus.Reason.EXITED) {
        throw new EnvironmentException(
            FailureKind.REFERENCE_FAILED,
            "%s: the tests of its newest commit do not run: `%s` %s, and %s passed. %s"
                .formatted(
                    source.shown(),
                    setup.commandLine(),
                    run.exit().describe(),
                    Wording.count(run.passed().size(), "test"),
                    advice(run, setup)),
            run.output(),
            new EnvironmentException.Detail(
                run.exit().describe(), run.exit().reason() == ExitStatus.Reason.TIME_LIMIT));
      }
      long needed = Math.ceilDiv(TIMEOUT_FACTOR * run.exit().elapsed().toSeconds(), 60) * 60;
      long usual = tools.services().settings().testTimeout().toSeconds();
      return new Result(way, setup, run, given == null ? Math.max(usual, needed) : given);
    }
  }

  private EnvironmentException explained(EnvironmentException e, ProjectSetup setup) {
    EnvironmentException.Detail detail = e.detail();
    String what;
    if (e.kind() == FailureKind.INSTALL_FAILED && !setup.runtimes().isEmpty()) {
      what =
          e.getMessage() + " If the versions conflict, choose others with --runtime NAME=VERSION.";
    } else if (e.kind() == FailureKind.RUNNER_MISSING && detail != null) {
      what =
          detail.text()
              + ". Check --test, or add the program from conda-forge with --runtime NAME=VERSION.";
    } else if (e.kind() == FailureKind.SETUP_FAILED
        && detail != null
        && detail.text().startsWith("service")) {
      what = e.getMessage();
    } else if (e.kind() == FailureKind.SETUP_FAILED && detail != null) {
      what =
          "the set-up of its newest commit %s, as shown above. %s"
              .formatted(
                  detail.text(),
                  FailureCauses.ofSetup(e.log()).orElse("Give a --setup that works."));
    } else {
      return e;
    }
    return new EnvironmentException(e.kind(), tools.source().shown() + ": " + what, e.log());
  }

  private String advice(TestSurvey.Run run, ProjectSetup setup) {
    if (run.exit().reason() == ExitStatus.Reason.TIME_LIMIT) {
      return "Raise --test-timeout, or run fewer tests with --test.";
    }
    if (run.exit().exhausted().isPresent()) {
      return "Raise that limit under [sandbox], or run fewer tests with --test.";
    }
    List<String> missing = tools.source().newest.missing();
    return FailureCauses.ofTests(run.output(), setup.options().services())
        .orElse(
            missing.isEmpty()
                ? "See the output above. Check --test and --setup, or name an earlier commit with --range."
                : "The workspace lacks " + Wording.list(missing, 3) + ".");
  }

  private void report(Result result) {
    Notices notices = tools.services().notices();
    TestSurvey.Run run = result.run();
    if (!run.failed().isEmpty() || !run.exit().succeeded()) {
      notices.info(
          "Using `%s`. What fails both before and after a change is left out of its task; -v shows the output"
              .formatted(result.setup().commandLine()));
      if (!run.failed().isEmpty()) {
        String cause =
            FailureCauses.ofTests(run.output(), result.setup().options().services())
                .map(". "::concat)
                .orElse("");
        notices.info("These fail: " + TestSelection.names(run.failed()) + cause);
      }
      notices.detail(run.output());
    }
    if (!tools.source().newest.missing().isEmpty()) {
      notices.warn("the workspaces lack " + Wording.list(tools.source().newest.missing(), 10));
    }
    if (result.setup().report() == TestReportFormat.EXIT_CODE
        && result.setup().options().report() == null) {
      notices.warn(
          ("toolchain %s cannot get a report of each test from this command, so its exit code decides,"
                  + " which is easier to fake. Call the runner itself, with no shell syntax, or give --report")
              .formatted(result.setup().toolchain().name()));
    }
  }
}
