package dev.sanityeval.grading.reports;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.domain.task.TestReportFormat;
import dev.sanityeval.domain.trial.ExitStatus;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;

/** Reads output as the grader does. */
final class Reports {
  private Reports() {}

  static TestReport read(TestReportFormat format, String stdout) {
    return read(format, stdout, 0);
  }

  static TestReport read(TestReportFormat format, String stdout, int exitCode) {
    return read(format, ReportStream.STDOUT, stdout, "", exitCode);
  }

  static TestReport read(
      TestReportFormat format, ReportStream stream, String stdout, String stderr, int exitCode) {
    var output =
        new TestOutput(format, stream, "/workspace", null, OutputStream.nullOutputStream());
    try (output) {
      output.streams().stderr().write(stderr.getBytes(UTF_8));
      output.streams().stdout().write(stdout.getBytes(UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return output.report(new ExitStatus(ExitStatus.Reason.EXITED, exitCode, Duration.ZERO));
  }

  /** Each test as {@code suite|group|name [STATUS]}. */
  static List<String> outcomes(TestReport report) {
    return report.outcomes().keySet().stream()
        .map(id -> String.join("|", id.suite(), id.group(), id.name()) + " " + report.of(id))
        .toList();
  }
}
