package dev.sanityeval.grade;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.cases.Evidence;
import dev.sanityeval.problem.EnvironmentException;
import dev.sanityeval.problem.Wording;
import dev.sanityeval.process.Shell;
import dev.sanityeval.sandbox.Backend;
import dev.sanityeval.sandbox.Exit;
import dev.sanityeval.sandbox.Invocation;
import dev.sanityeval.sandbox.Limits;
import dev.sanityeval.sandbox.Mount;
import dev.sanityeval.sandbox.Sandbox;
import dev.sanityeval.storage.FileTree;
import dev.sanityeval.storage.Json;
import dev.sanityeval.storage.Scratch;
import dev.sanityeval.task.ReportFormat;
import dev.sanityeval.task.Task;
import dev.sanityeval.task.TaskContent;
import dev.sanityeval.toolchain.Kit;
import dev.sanityeval.trace.Lines;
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
  private static final long MOST_OUTPUT_BYTES = 64L << 20;
  private static final int LONGEST_LINE = 1 << 20;

  private final Backend backend;
  private final Scratch scratch;
  private final Limits limits;
  private final List<Mount> writable;
  // However many agents wait on a model at once, load must never be why a test times out.
  private final Semaphore cores = new Semaphore(Runtime.getRuntime().availableProcessors(), true);

  public TestRunner(Backend backend, Scratch scratch, Limits limits, List<Mount> writable) {
    this.backend = backend;
    this.scratch = scratch;
    this.limits = limits;
    this.writable = writable;
  }

  Desk desk(Exam exam) throws IOException {
    return new Desk(exam, backend, scratch, limits, writable);
  }

  TestRun run(Exam exam, FileTree solution, Scope scope, OutputStream log) throws IOException {
    try (Desk desk = desk(exam)) {
      return run(desk, solution, scope, log);
    }
  }

  /**
   * @throws EnvironmentException if the test runner is missing
   */
  TestRun run(Desk desk, FileTree solution, Scope scope, OutputStream log) throws IOException {
    cores.acquireUninterruptibly();
    try {
      return runOnACore(desk, solution, scope, log);
    } finally {
      cores.release();
    }
  }

  private static TestRun runOnACore(Desk desk, FileTree solution, Scope scope, OutputStream log)
      throws IOException {
    Exam exam = desk.exam();
    TaskContent content = exam.content();
    Kit kit = exam.kit();
    Task.Validation validation = content.task().validation();
    TestCommand command = TestCommand.of(content, kit.toolchain(), scope);
    Canaries canaries =
        new Canaries(
            scope == Scope.ALL ? content.allTests() : content.tests(),
            validation.canary() && command.format() != ReportFormat.EXIT_CODE
                ? kit.toolchain().canaries()
                : List.of());
    FileTree tree =
        kit.files()
            .with(content.filesOf(solution, scope == Scope.ALL))
            .with(content.support())
            .replacing(canaries.tests());

    String reportFile =
        validation.reportFile() == null ? null : "workspace/" + validation.reportFile();
    if (command.reportsToFile()) {

      reportFile = "report/" + REPORT_FILE;
    }
    Desk.Place place = desk.lay(tree, scope);
    TestReport report = new TestReport(place.sandbox().locate(Sandbox.WORKSPACE));
    ReportReader reader =
        ReportReader.of(command.format(), report, contentOf(place.folder().path(), reportFile));
    Exit exit = execute(place.sandbox(), exam, command, reader, log);
    desk.halt(scope, exit);
    String program = command.words().getFirst();
    if (exit.ending() == Exit.Ending.NOT_STARTED && !isSolutionFile(program, content)) {
      throw new EnvironmentException(
          "runner_missing",
          "The test command \"%s\" could not be started with toolchain %s. Check validation.command."
              .formatted(program, kit.toolchain().name()));
    }
    if (exit.ending() == Exit.Ending.HOST_OUT_OF_MEMORY) {
      throw new EnvironmentException(
          Wording.nameOf(exit.ending()), "The test command " + exit.describe() + ".");
    }
    reader.finish(exit);
    return new TestRun(exit, report, canaries.takeFrom(report));
  }

  private static Exit execute(
      Sandbox sandbox, Exam exam, TestCommand command, ReportReader reader, OutputStream log)
      throws IOException {
    String reportPath = sandbox.locate(Desk.REPORT_FOLDER + "/" + REPORT_FILE);
    List<String> words =
        command.words().stream()
            .map(word -> exam.kit().expand(word, sandbox).replace(TestCommand.REPORT, reportPath))
            .toList();
    Invocation invocation =
        exam.kit().invocation(sandbox, words, exam.timeout()).withOutputLimit(MOST_OUTPUT_BYTES);
    BufferedOutputStream buffered = new BufferedOutputStream(log);
    Exit exit;
    try (Lines lines =
        new Lines(LONGEST_LINE, line -> buffered.write(reader.read(line).getBytes(UTF_8)))) {
      exit = sandbox.run(invocation, lines);
    }
    buffered.flush();
    log.write(
        String.format(
                Locale.ROOT,
                "HARNESS: validation command=%s exit_code=%d duration_seconds=%.3f timed_out=%b\n",
                Json.compact(Shell.join(exam.content().task().validation().command())),
                exit.code(),
                exit.elapsed().toMillis() / 1000.0,
                exit.ending() == Exit.Ending.TIME_LIMIT)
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
        return Workspace.leftByAgent(folder).look(reportFile) instanceof Workspace.Regular file
                && file.size() <= JunitReader.MOST_BYTES
            ? file.read().bytes()
            : new byte[0];
      } catch (IOException _) {
        return new byte[0];
      }
    };
  }

  Evidence.Commands commands(Exam exam) {
    return new CaseCommands(exam, backend, scratch, limits, writable, cores);
  }

  Semaphore cores() {
    return cores;
  }
}
