package dev.sanityeval.grading.tests;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.domain.task.ReportFormat;
import dev.sanityeval.domain.task.Task;
import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.environment.sandbox.Invocation;
import dev.sanityeval.environment.sandbox.Mount;
import dev.sanityeval.environment.sandbox.ResourceLimits;
import dev.sanityeval.environment.sandbox.Sandbox;
import dev.sanityeval.environment.sandbox.SandboxBackend;
import dev.sanityeval.environment.toolchain.InstalledToolchain;
import dev.sanityeval.grading.PreparedTask;
import dev.sanityeval.grading.cases.AssertionCommandRunner;
import dev.sanityeval.grading.cases.CaseEvidence;
import dev.sanityeval.grading.reports.JunitReader;
import dev.sanityeval.grading.reports.TestReport;
import dev.sanityeval.grading.reports.TestReportReader;
import dev.sanityeval.grading.workspace.WorkspaceReader;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.errors.FailureKind;
import dev.sanityeval.support.io.FileTree;
import dev.sanityeval.support.io.Json;
import dev.sanityeval.support.io.LineSplitter;
import dev.sanityeval.support.io.TempFolders;
import dev.sanityeval.support.process.ShellQuoting;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs a task's tests on a solution, in a new tree and a fresh sandbox with no network. */
public final class TestRunner {

  private static final String REPORT_FILE = "report.xml";
  private static final long MAX_OUTPUT_BYTES = 64L << 20;
  private static final int MAX_LINE_LENGTH = 1 << 20;

  private final SandboxBackend backend;
  private final TempFolders scratch;
  private final ResourceLimits limits;
  private final List<Mount> writable;
  // However many agents wait on a model at once, load must never be why a test times out.
  private final Semaphore cores = new Semaphore(Runtime.getRuntime().availableProcessors(), true);

  public TestRunner(
      SandboxBackend backend, TempFolders scratch, ResourceLimits limits, List<Mount> writable) {
    this.backend = backend;
    this.scratch = scratch;
    this.limits = limits;
    this.writable = writable;
  }

  GradingSandbox gradingSandbox(PreparedTask prepared) throws IOException {
    return new GradingSandbox(prepared, backend, scratch, limits, writable);
  }

  TestRun run(PreparedTask prepared, FileTree solution, TestScope scope, OutputStream log)
      throws IOException {
    try (GradingSandbox gradingSandbox = gradingSandbox(prepared)) {
      return run(gradingSandbox, solution, scope, log);
    }
  }

  /**
   * @throws EnvironmentException if the test runner is missing
   */
  TestRun run(GradingSandbox gradingSandbox, FileTree solution, TestScope scope, OutputStream log)
      throws IOException {
    cores.acquireUninterruptibly();
    try {
      return runOnACore(gradingSandbox, solution, scope, log);
    } finally {
      cores.release();
    }
  }

  private static TestRun runOnACore(
      GradingSandbox gradingSandbox, FileTree solution, TestScope scope, OutputStream log)
      throws IOException {
    PreparedTask prepared = gradingSandbox.prepared();
    TaskContent content = prepared.content();
    InstalledToolchain installed = prepared.installed();
    Task.Validation validation = content.task().validation();
    TestCommandLine command = TestCommandLine.of(content, installed.toolchain(), scope);
    Canaries canaries =
        new Canaries(
            scope == TestScope.ALL ? content.allTests() : content.tests(),
            validation.canary() && command.format() != ReportFormat.EXIT_CODE
                ? installed.toolchain().canaries()
                : List.of());
    FileTree tree =
        installed
            .files()
            .with(content.filesOf(solution, scope == TestScope.ALL))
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
    ExitStatus exit = execute(place.sandbox(), prepared, command, reader, log);
    gradingSandbox.halt(scope, exit);
    String program = command.words().getFirst();
    if (exit.reason() == ExitStatus.Reason.NOT_STARTED && !isSolutionFile(program, content)) {
      throw new EnvironmentException(
          FailureKind.RUNNER_MISSING,
          "The test command \"%s\" could not be started with toolchain %s. Check validation.command."
              .formatted(program, installed.toolchain().name()));
    }
    if (exit.reason() == ExitStatus.Reason.HOST_OUT_OF_MEMORY) {
      throw new EnvironmentException(
          FailureKind.HOST_OUT_OF_MEMORY, "The test command " + exit.describe() + ".");
    }
    reader.finish(exit);
    return new TestRun(exit, report, canaries.takeFrom(report));
  }

  private static ExitStatus execute(
      Sandbox sandbox,
      PreparedTask prepared,
      TestCommandLine command,
      TestReportReader reader,
      OutputStream log)
      throws IOException {
    String reportPath = sandbox.locate(GradingSandbox.REPORT_FOLDER + "/" + REPORT_FILE);
    List<String> words =
        command.words().stream()
            .map(word ->
                prepared
                    .installed()
                    .expand(word, sandbox)
                    .replace(TestCommandLine.REPORT, reportPath))
            .toList();
    Invocation invocation =
        prepared
            .installed()
            .invocation(sandbox, words, prepared.timeout())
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
                Json.compact(ShellQuoting.join(prepared.content().task().validation().command())),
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

  CaseEvidence.Commands commands(PreparedTask prepared) {
    return new AssertionCommandRunner(prepared, backend, scratch, limits, writable, cores);
  }

  Semaphore cores() {
    return cores;
  }
}
