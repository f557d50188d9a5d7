package dev.sanityeval.grade;

import dev.sanityeval.sandbox.Exit;
import dev.sanityeval.task.ReportFormat;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Fills a report from a test command's output. No input makes a reader throw. */
interface ReportReader {
  /**
   * Takes one line of output.
   *
   * @return what a person should read for it in the log, with its line ending
   */
  default String read(String line) {
    return line + "\n";
  }

  /** Called once, after every process of the command has ended. */
  void finish(Exit exit);

  /**
   * @param file the content of the report file; null where the report is in the output
   */
  static ReportReader of(ReportFormat format, TestReport report, @Nullable Supplier<byte[]> file) {
    return switch (format) {
      case TAP -> new TapReader(report);
      case GO -> new GoReader(report);
      case LIBTEST -> new LibtestReader(report);
      case JUNIT_XML -> new JunitReader(report, file);
      case EXIT_CODE ->
          exit -> {
            report.add(
                "", "", "exit code", exit.succeeded() ? TestStatus.PASSED : TestStatus.FAILED);
            report.finish(true);
          };
    };
  }
}
