package dev.sanityeval.grading.reports;

import static dev.sanityeval.grading.reports.Reports.read;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.domain.task.TestReportFormat;
import dev.sanityeval.domain.trial.NameShape;
import dev.sanityeval.domain.trial.TestStatus;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ReportLimitsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          TAP       | 1..60000            | ok - t@                        | #
          GO        | #                   | {"Action":"pass","Test":"t@"}  | #
          LIBTEST   | running 60000 tests | test t@ ... ok                 | test result: ok
          JUNIT_XML | <testsuite>         | <testcase name='t@'>&lt;&amp;</testcase> | </testsuite>
          """)
  void everyTestOfALargeReportIsRead(
      TestReportFormat format, String start, String test, String end) {
    String output =
        IntStream.range(0, 60_000)
            .mapToObj(i -> test.replace("@", Integer.toString(i)))
            .collect(Collectors.joining("\n", start + "\n", "\n" + end));
    TestReport report = read(format, output);
    assertThat(report.namesWith(TestStatus.PASSED).size()).isEqualTo(60_000);
    assertThat(report.isComplete()).isTrue();
  }

  @Test
  void longNamesThatDifferOnlyAtTheirEndsAreTwoTests() {
    String start = "x".repeat(1000);
    TestReport report = read(TestReportFormat.TAP, "ok - " + start + "a\nnot ok - " + start + "b");
    assertThat(report.namesWith(TestStatus.PASSED)).containsExactly(start + "a");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          TAP       | ''         | ok;         | 250001  | more than the limit of 250,000 tests
          TAP       | 'ok - '    | x           | 200001  | longer than the limit of 200,000 characters
          GO        | ''         | x           | 8388609 | longer than the limit of 8 MiB
          JUNIT_XML | ''         | <testsuite> | 201     | deeper than the limit of 200
          """)
  void aReportPastALimitIsRefusedByName(
      TestReportFormat format, String start, String part, int times, String refusal) {
    TestReport report = read(format, start + part.replace(';', '\n').repeat(times));
    assertThat(report.refusal().orElseThrow()).contains(refusal);
    assertThat(report.isComplete()).isFalse();
  }

  /** A reader that took quadratic time would not finish. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "<!--",
        "<a b='",
        "test ",
        "ok 1",
        "{\"Time\":",
        "     Running ",
        "a1",
        "[,",
        "/a"
      })
  void repeatedOpeningsAreOnlyText(String part) {
    String line = "x" + part.repeat(300_000 / part.length()) + "z";
    for (TestReportFormat format : TestReportFormat.values()) {
      if (format != TestReportFormat.EXIT_CODE) {
        assertThat(read(format, "running 1 test\n" + line).outcomes()).isEmpty();
      }
    }
    assertThat(NameShape.of(line).text()).startsWith("x");
  }
}
