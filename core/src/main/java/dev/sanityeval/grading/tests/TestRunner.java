package dev.sanityeval.grading.tests;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.domain.task.GradingSpec;
import dev.sanityeval.domain.task.ReportFormat;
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
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs a task's tests on a solution, in a new tree and a fresh sandbox with no network. */
record TestRunner(GradingServices services, PreparedTask task) {

  private static final String REPORT_FILE = "report.xml";
  private static final long MAX_OUTPUT_BYTES = 64L << 20;
  private static final int MAX_LINE_LENGTH = 1 << 20;

  TestRun run(FileTree solution, TestScope scope, OutputStream log) throws IOException {
    try (GradingSandbox gradingSandbox = new GradingSandbox(services, task)) {
      return run(gradingSandbox, solution, scope, log);
    }
  }

  /**
   * @throws EnvironmentException if the test runner is missing
   */
  TestRun run(GradingSandbox gradingSandbox, FileTree solution, TestScope scope, OutputStream log)
      throws IOException {
    services.cores().acquireUninterruptibly();
    try {
      return runOnACore(gradingSandbox, solution, scope, log);
    } finally {
      services.cores().release();
    }
  }

  private TestRun runOnACore(
      GradingSandbox gradingSandbox, FileTree solution, TestScope scope, OutputStream log)
      throws IOException {

    TaskContent content = task.content();
    InstalledToolchain installed = task.installed();
    GradingSpec.Tests validation = task.spec();
    TestCommandLine command = TestCommandLine.of(task, scope);
    Canaries canaries =
        new Canaries(
            scope == TestScope.ALL ? content.allTests() : content.tests(),
            validation.canary() && command.format() != ReportFormat.EXIT_CODE
                ? installed.toolchain().canaries()
                : List.of());
    Set<String> removed = scope == TestScope.ALL ? content.outdated() : Set.of();
    FileTree editable = task.layout().filesOf(solution);
    FileTree tree =
        installed
            .files()
            .with(removed.isEmpty() ? editable : editable.without(removed::contains))
            .with(content.support())
            .replacing(canaries.tests());

    String reportFile =
        validation.reportFile() == null ? null : "workspace/" + validation.reportFile();
    if (command.reportsToFile()) {

      reportFile = "report/" + REPORT_FILE;
    }
    GradingSandbox.OpenSandbox place = gradingSandbox.stage(tree, scope);
    TestReport report = new TestReport(place.sandbox().locate(Sandbox.WORKSPACE));
    TestReportReader reader =
        TestReportReader.of(command.format(), report, contentOf(place.folder().path(), reportFile));
    ExitStatus exit = execute(place.sandbox(), command, reader, log);
    gradingSandbox.halt(scope, exit);
    String program = command.words().getFirst();
    if (exit.reason() == ExitStatus.Reason.NOT_STARTED && !isSolutionFile(program, content)) {
      String problem =
          "The test command \"%s\" could not be started with toolchain %s"
              .formatted(program, installed.toolchain().name());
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
    reader.finish(exit);
    return new TestRun(exit, report, canaries.takeFrom(report));
  }

  private ExitStatus execute(
      Sandbox sandbox, TestCommandLine command, TestReportReader reader, OutputStream log)
      throws IOException {
    String reportPath = sandbox.locate(GradingSandbox.REPORT_FOLDER + "/" + REPORT_FILE);
    List<String> words =
        command.words().stream()
            .map(word ->
                task.installed().expand(word, sandbox).replace(TestCommandLine.REPORT, reportPath))
            .toList();
    Invocation invocation =
        task.installed()
            .invocation(sandbox, words, task.timeout())
            .withOutputLimit(MAX_OUTPUT_BYTES);
    BufferedOutputStream buffered = new BufferedOutputStream(log);
    ExitStatus exit;
    try (LineSplitter lines =
        new LineSplitter(
            MAX_LINE_LENGTH, line -> buffered.write(reader.read(line).getBytes(UTF_8)))) {
      exit = sandbox.run(invocation, lines);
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

  /** The report file was within reach of the solution, so it is read like anything else of its. */
  private static @Nullable Supplier<byte[]> contentOf(Path folder, @Nullable String reportFile) {
    if (reportFile == null) {
      return null;
    }
    return () -> {
      try {
        return WorkspaceReader.leftByAgent(folder).look(reportFile)
                    instanceof WorkspaceReader.Regular file
                && file.size() <= JunitReader.MAX_BYTES
            ? file.read().bytes()
            : new byte[0];
      } catch (IOException _) {
        return new byte[0];
      }
    };
  }
}
