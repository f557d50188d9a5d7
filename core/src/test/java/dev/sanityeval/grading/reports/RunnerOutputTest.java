package dev.sanityeval.grading.reports;

import static dev.sanityeval.grading.reports.Reports.outcomes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.domain.task.TestReportFormat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What real runners printed, for tests that themselves print text that looks like a result. */
class RunnerOutputTest {
  private static List<String> read(TestReportFormat format, String file) throws IOException {
    Path output = Path.of("core/src/test/resources/runner-output", file);
    TestReport report = Reports.read(format, Files.readString(output), 1);
    assertThat(report.isComplete()).isTrue();
    return outcomes(report);
  }

  @Test
  void perlsTestMore() throws IOException {
    assertThat(read(TestReportFormat.TAP, "perl.tap"))
        .containsExactly(
            "||plain [PASSED]",
            "|outer|same [PASSED]",
            "|outer > inner|same [PASSED]",
            "|outer > inner|wrong [FAILED]",
            "|outer|inner [FAILED]",
            "|outer|test 3 [SKIPPED]",
            "||outer [FAILED]",
            "||test 3 [SKIPPED]",
            "||unfinished [SKIPPED]",
            "||after a print [PASSED]");
  }

  @Test
  void nodesTapReporter() throws IOException {
    assertThat(read(TestReportFormat.TAP, "node.tap"))
        .containsExactly(
            "||plain [PASSED]",
            "|outer|same [PASSED]",
            "|outer > inner|same [PASSED]",
            "|outer > inner|wrong [FAILED]",
            "|outer|inner [FAILED]",
            "|outer|skipped [SKIPPED]",
            "||outer [FAILED]",
            "||unfinished [SKIPPED]");
  }

  @Test
  void libtestOnOneThread() throws IOException {
    assertThat(read(TestReportFormat.LIBTEST, "libtest.txt"))
        .containsExactly(
            "||a_prints_failed [PASSED]",
            "||b_prints_ok_and_fails [FAILED]",
            "||c_is_ignored [SKIPPED]",
            "||d_panics [PASSED]");
  }
}
