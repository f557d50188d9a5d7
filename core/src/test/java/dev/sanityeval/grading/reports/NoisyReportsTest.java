package dev.sanityeval.grading.reports;

import static dev.sanityeval.grading.reports.Reports.outcomes;
import static dev.sanityeval.grading.reports.Reports.read;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.domain.task.TestReportFormat;
import dev.sanityeval.domain.trial.TestStatus;
import java.util.List;
import java.util.function.IntFunction;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the code under test prints never changes a result. */
class NoisyReportsTest {
  @Provide
  Arbitrary<List<String>> prints() {
    return Arbitraries.of(
            "",
            "debug",
            "debug\n",
            "ok",
            "ok\n",
            "ok ",
            "not ok\n",
            "ok 3\n",
            "ok\ndone",
            "look 2 ",
            "FAILED",
            "ignored",
            "test ",
            "failures:\n",
            "<",
            "<\n",
            "a < b && c",
            "<!--",
            "<b>",
            "</div>",
            "<?xml version='1.0'?>",
            "\"",
            "{",
            "{\"a\":1}\n",
            "\033[0m",
            "é",
            "50%\r")
        .list()
        .ofSize(12);
  }

  @Provide
  Arbitrary<TestReportFormat> formats() {
    return Arbitraries.of(TestReportFormat.class).filter(one -> one != TestReportFormat.EXIT_CODE);
  }

  /** As a runner that runs one test at a time writes it. */
  private static String render(
      TestReportFormat format, List<Boolean> passes, IntFunction<String> print) {
    StringBuilder text = new StringBuilder();
    StringBuilder failures = new StringBuilder();
    for (int i = 0; i < passes.size(); i++) {
      boolean ok = passes.get(i);
      String name = "t" + i;
      failures.append(ok ? "" : "    " + name + "\n");
      text.append(
          switch (format) {
            case TAP -> print.apply(i) + (ok ? "ok " : "not ok ") + (i + 1) + " - " + name;
            case GO ->
                print.apply(i)
                    + "{\"Action\":\"%s\",\"Test\":\"%s\"}".formatted(ok ? "pass" : "fail", name);
            case LIBTEST -> "test " + name + " ... " + print.apply(i) + (ok ? "ok" : "FAILED");
            default ->
                print.apply(i)
                    + "<testcase name='%s'>%s</testcase>".formatted(name, ok ? "" : "<failure/>");
          });
      text.append('\n');
    }
    long passed = passes.stream().filter(ok -> ok).count();
    return switch (format) {
      case TAP -> text + print.apply(11) + "1.." + passes.size() + "\n";
      case GO -> text.toString();
      case LIBTEST ->
          "%srunning %d tests\n%s\n%s\ntest result: ok. %d passed; %d failed; 0 ignored\n"
              .formatted(
                  print.apply(11),
                  passes.size(),
                  text,
                  failures.isEmpty() ? "" : "failures:\n\nfailures:\n" + failures,
                  passed,
                  passes.size() - passed);
      default -> print.apply(11) + "<testsuite>\n" + text + "</testsuite>" + print.apply(10);
    };
  }

  @Property(seed = "4", tries = 2000)
  void printsOnTheReportsOwnStreamChangeNothing(
      @ForAll("formats") TestReportFormat format,
      @ForAll @Size(min = 1, max = 10) List<Boolean> passes,
      @ForAll("prints") List<String> prints) {
    int code = passes.contains(false) ? 1 : 0;
    String output = render(format, passes, prints::get);
    TestReport noisy = read(format, output, code);
    assertThat(outcomes(noisy))
        .as(output)
        .isEqualTo(outcomes(read(format, render(format, passes, _ -> ""), code)));
    assertThat(noisy.all().map(TestStatus.PASSED::equals)).containsExactlyElementsOf(passes);
    assertThat(noisy.isComplete()).as(output).isTrue();
  }

  @Property(seed = "5", tries = 300)
  void aReportThatIsCutOffKeepsItsFinishedTestsAndGainsNoPass(
      @ForAll("formats") TestReportFormat format,
      @ForAll @Size(min = 1, max = 10) List<Boolean> passes,
      @ForAll int position) {
    String whole = render(format, passes, _ -> "");
    String cut = whole.substring(0, Math.floorMod(position, whole.length()));
    TestReport report = read(format, cut, 137);
    for (int i = 0; i < passes.size(); i++) {
      List<TestStatus> statuses = report.of(new TestId("", "", "t" + i));
      if (whole.indexOf('\n', whole.indexOf("t" + i)) <= cut.length()) {
        assertThat(statuses).containsExactly(passes.get(i) ? TestStatus.PASSED : TestStatus.FAILED);
      } else if (!passes.get(i)) {
        assertThat(statuses).doesNotContain(TestStatus.PASSED);
      }
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          # Output, with ; for a line ending  | Exit | Results
          1..2;xok - a;ynot ok - b            | 1    | a [PASSED], b [FAILED]
          1..2;xok 1 a;ok;ok 2 b              | 0    | a [PASSED], b [PASSED]
          xok 1 - a;ok 2 - b                  | 0    | a [PASSED], b [PASSED]
          1..1;said ok 1 - a;not ok 1 - a     | 1    | a [FAILED]
          1..1;ok 1 - a;not ok 1 - a          | 1    | a [PASSED, FAILED]
          1..1;ok 1 - says not ok 1 - a       | 0    | says not ok 1 - a [PASSED]
          1..2;ok 1 - a;xok 7 - b             | 0    | a [PASSED]
          1..2;ok 1 - a;# n=3ok 2 - b         | 0    | a [PASSED], b [PASSED]
          1..2;ok 1 - a;# ok 2 - b            | 1    | a [PASSED]
          1..2;ok 1 - a;    ok 2 - b          | 0    | a [PASSED]
          """)
  void tapAfterOtherTextCountsOnlyWhereTheNumbersOrThePlanAgree(
      String output, int code, String results) {
    TestReport report = read(TestReportFormat.TAP, output.replace(';', '\n'), code);
    assertThat(String.join(", ", outcomes(report)).replace("||", "")).isEqualTo(results);
  }

  @Test
  void aRustTestThatPrintsOkAndThenCrashesHasNotPassed() {
    TestReport report =
        read(TestReportFormat.LIBTEST, "running 2 tests\ntest a ... xok\ntest b ... look\n", 101);
    assertThat(outcomes(report)).containsExactly("||a [PASSED]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          # Known | stdout         | stderr          | Read from | Results
          UNKNOWN | 1..1;ok 1 - a  | not ok 1 - a    | STDOUT    | a [PASSED]
          UNKNOWN | ok             | 1..1;ok 1 - a   | STDERR    | a [PASSED]
          UNKNOWN | 1..2;ok 1 - a; | not ok 2 - b;   | BOTH      | b [FAILED], a [PASSED]
          UNKNOWN | 1..1;ok 1 - a; | 1..1;ok 1 - b;  | BOTH      | b [PASSED], a [PASSED]
          STDOUT  | crashed        | 1..1;ok 1 - a   | STDOUT    | ''
          STDERR  | 1..1;ok 1 - a  | 1..1;not ok - a | STDERR    | a [FAILED]
          """)
  void theReportIsReadFromTheStreamThatTheReferenceUsesOrElseFromTheOneThatHasIt(
      ReportStream known, String stdout, String stderr, ReportStream chosen, String results) {
    TestReport report =
        read(TestReportFormat.TAP, known, stdout.replace(';', '\n'), stderr.replace(';', '\n'), 0);
    assertThat(report.stream()).isEqualTo(chosen);
    assertThat(String.join(", ", outcomes(report)).replace("||", "")).isEqualTo(results);
  }
}
