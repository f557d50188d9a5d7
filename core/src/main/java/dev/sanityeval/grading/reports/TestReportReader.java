package dev.sanityeval.grading.reports;

import dev.sanityeval.domain.task.TestReportFormat;
import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.domain.trial.TestStatus;
import org.jspecify.annotations.Nullable;

/** Fills a report from a test command's output. No input makes a reader throw. */
public interface TestReportReader {
  /**
   * Takes one line of output.
   *
   * @return what a person should read for it in the log, with its line ending
   */
  default String read(String line) {
    return line + "\n";
  }

  /** Called once, after every process of the command has ended. */
  void finish(ExitStatus exit);

  /**
   * @param files null where the report is in the output
   */
  static TestReportReader of(
      TestReportFormat format, TestReport report, @Nullable ReportFiles files) {
    return switch (format) {
      case TAP -> new TapReader(report);
      case GO -> new GoTestReader(report);
      case LIBTEST -> new LibtestReader(report);
      case JUNIT_XML -> new JunitReader(report, files);
      case EXIT_CODE ->
          exit -> {
            report.add(
                "", "", "exit code", exit.succeeded() ? TestStatus.PASSED : TestStatus.FAILED);
            report.finish(true);
          };
    };
  }
}
