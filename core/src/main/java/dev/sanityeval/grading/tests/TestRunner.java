package dev.sanityeval.grading.tests;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.domain.task.GradingSpec;
import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.environment.sandbox.Invocation;
import dev.sanityeval.environment.sandbox.Sandbox;
import dev.sanityeval.environment.toolchain.InstalledToolchain;
import dev.sanityeval.grading.GradingServices;
import dev.sanityeval.grading.reports.JunitReader;
import dev.sanityeval.grading.reports.TestReport;
import dev.sanityeval.grading.reports.TestReportReader;
import dev.sanityeval.grading.workspace.WorkspaceReader;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.errors.EnvironmentException.Detail;
import dev.sanityeval.support.errors.FailureKind;
import dev.sanityeval.support.io.FileTree;
import dev.sanityeval.support.io.Json;
import dev.sanityeval.support.io.LineSplitter;
import dev.sanityeval.support.process.ShellQuoting;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs a task's tests on a solution, in a new tree and a fresh sandbox with no network. */
record TestRunner(GradingServices services, PreparedTask task) {
  private static final String REPORT_FILE = "report.xml";
  private static final int MAX_LINE_LENGTH = 1 << 20;

  /**
   * @throws EnvironmentException if the test runner is missing
   */
  TestRun run(
      GradingSandbox sandbox,
      FileTree solution,
      TestScope scope,
      Additions additions,
      OutputStream log)
      throws IOException {
    TaskContent content = task.content();
    GradingSpec.Tests spec = task.spec();
    TestCommandLine command = TestCommandLine.of(task, scope);
    FileTree tests = scope == TestScope.ALL ? content.allTests() : content.tests();
    Canaries canaries = new Canaries(tests, task.toolchain(), additions);
    Set<String> removed = scope == TestScope.ALL ? content.outdated() : Set.of();
    FileTree editable = task.layout().filesOf(solution);
    FileTree kept = removed.isEmpty() ? editable : editable.without(removed::contains);
    FileTree tree =
        task.installed().files().with(kept).with(content.support()).replacing(canaries.tests());
    String reportFile = spec.reportFile() == null ? null : "workspace/" + spec.reportFile();
    if (command.reportsToFile()) {
      reportFile = "report/" + REPORT_FILE;
    }
    services.cores().acquireUninterruptibly();
    try {
      GradingSandbox.OpenSandbox open = sandbox.stage(tree, scope);
      Receipts receipts = new Receipts(task, additions, canaries.tests(), open);
      TestFileWatch watch = TestFileWatch.of(task, scope, open.workspace());
      TestReport report = new TestReport(open.sandbox().locate(Sandbox.WORKSPACE));
      TestReportReader reader =
          TestReportReader.of(
              command.format(), report, contentOf(open.folder().path(), reportFile));
      ExitStatus exit = execute(open.sandbox(), command, receipts, reader, log);
      sandbox.halt(scope, exit);
      checkRan(command.words().getFirst(), exit);
      reader.finish(exit);
      return new TestRun(exit, report, canaries.takeFrom(report), receipts.read(), watch.changes());
    } finally {
      services.cores().release();
    }
  }

  private void checkRan(String program, ExitStatus exit) {
    if (exit.reason() == ExitStatus.Reason.NOT_STARTED
        && !isSolutionFile(program, task.content())) {
      String problem =
          "The test command \"%s\" could not be started with toolchain %s"
              .formatted(program, task.toolchain().name());
      throw new EnvironmentException(
          FailureKind.RUNNER_MISSING,
          problem + ". Check validation.command.",
          "",
          new Detail(problem, false));
    }
    if (exit.reason() == ExitStatus.Reason.HOST_OUT_OF_MEMORY) {
      throw new EnvironmentException(
          FailureKind.HOST_OUT_OF_MEMORY, "The test command " + exit.describe() + ".");
    }
  }

  private ExitStatus execute(
      Sandbox sandbox,
      TestCommandLine command,
      Receipts receipts,
      TestReportReader reader,
      OutputStream log)
      throws IOException {
    String reportPath = sandbox.locate(GradingSandbox.REPORT_FOLDER + "/" + REPORT_FILE);
    InstalledToolchain installed = task.installed();
    List<String> words = new ArrayList<>(command.words());
    words.replaceAll(
        word -> installed.expand(word, sandbox).replace(TestCommandLine.REPORT, reportPath));
    Invocation invocation =
        installed.invocation(sandbox, words, task.timeout()).withVariables(receipts.variables());
    BufferedOutputStream buffered = new BufferedOutputStream(log);
    ExitStatus exit;
    try (LineSplitter lines =
        new LineSplitter(
            MAX_LINE_LENGTH, line -> buffered.write(reader.read(line).getBytes(UTF_8)))) {
      exit = sandbox.run(invocation.withOutputLimit(GradingServices.MAX_OUTPUT_BYTES), lines);
    }
    buffered.flush();
    log.write(
        String.format(
                Locale.ROOT,
                "HARNESS: validation command=%s exit_code=%d duration_seconds=%.3f timed_out=%b\n",
                Json.compact(ShellQuoting.join(task.content().task().grading().command())),
                exit.code(),
                exit.elapsed().toMillis() / 1000.0,
                exit.reason() == ExitStatus.Reason.TIME_LIMIT)
            .getBytes(UTF_8));
    return exit;
  }

  private static boolean isSolutionFile(String program, TaskContent content) {
    return program.contains("/")
        && content.stubs().with(content.reference()).has(Path.of(program).normalize().toString());
  }

  /** The solution could write the report file, so it is read as untrusted. */
  private static @Nullable Supplier<byte[]> contentOf(Path folder, @Nullable String reportFile) {
    if (reportFile == null) {
      return null;
    }
    return () -> {
      try {
        WorkspaceReader.Entry entry = WorkspaceReader.leftByAgent(folder).look(reportFile);
        return entry instanceof WorkspaceReader.Regular file && file.size() <= JunitReader.MAX_BYTES
            ? file.read().bytes()
            : new byte[0];
      } catch (IOException _) {
        return new byte[0];
      }
    };
  }

  /** One run of a task's tests. */
  record TestRun(
      ExitStatus exit,
      TestReport report,
      List<CanaryOutcome> canaries,
      Receipts.Notes notes,
      TestFileWatch.Changes changes) {
    TestRun(ExitStatus exit, TestReport report, List<CanaryOutcome> canaries) {
      this(exit, report, canaries, Receipts.Notes.NONE, TestFileWatch.Changes.NONE);
    }

    List<CanaryOutcome> passedCanaries() {
      return canaries.stream().filter(CanaryOutcome::passed).toList();
    }
  }
}
