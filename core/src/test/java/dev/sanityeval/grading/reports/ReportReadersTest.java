package dev.sanityeval.grading.reports;

import static dev.sanityeval.grading.reports.Reports.outcomes;
import static dev.sanityeval.grading.reports.Reports.read;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.domain.task.TestReportFormat;
import dev.sanityeval.domain.trial.TestStatus;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

class ReportReadersTest {
  @Test
  void tapHasDirectivesUnnamedTestsAndSeveralPlans() {
    TestReport report =
        read(
            TestReportFormat.TAP,
            """
            TAP version 14
            1..3
            ok 1 - case #4 is no directive
                not ok 1 - a subtest
            not ok 2 - later # TODO not yet
            ok 3 # SKIP
            okay, that was no result
            not ok 2nd file
            1..1
            """);
    assertThat(outcomes(report))
        .containsExactly(
            "||case #4 is no directive [PASSED]",
            "||later [SKIPPED]",
            "||test 3 [SKIPPED]",
            "||2nd file [FAILED]");
    assertThat(report.isComplete()).isTrue();
    assertThat(read(TestReportFormat.TAP, "1..2\nok 1").isComplete()).isFalse();
    assertThat(read(TestReportFormat.TAP, "1..1\nok 1\nBail out!").isComplete()).isFalse();
  }

  @Test
  void aGoTestThatStartsAndNeverEndsHasFailed() {
    TestReport report =
        read(
            TestReportFormat.GO,
            """
            {"Action":"start","Package":"p"}
            {"Action":"run","Package":"p","Test":"TestA"}
            {"Action":"output","Package":"p","Test":"TestA","Output":"--- FAIL: TestA\\n"}
            {"Action":"pass","Package":"p","Test":"TestA"}
            {"Action":"run","Package":"p","Test":"TestB/case"}
            {"Action":"fail","Package":"p"}
            """);
    assertThat(outcomes(report)).containsExactly("p||TestA [PASSED]", "p||TestB/case [FAILED]");
    assertThat(report.isComplete()).isFalse();
  }

  @Test
  void libtestIgnoresCapturedOutputAndDocTests() {
    TestReport report =
        read(
            TestReportFormat.LIBTEST,
            """
                 Running tests/public.rs (target/debug/deps/public-0123)

            running 3 tests
            test a::panics - should panic ... ok
            test b ... FAILED
            test c ... ignored, slow

            failures:

            ---- b stdout ----
            test b ... ok

            test result: FAILED. 1 passed; 1 failed; 1 ignored
               Doc-tests x

            running 1 test
            test src/lib.rs ... ok
            test result: ok. 1 passed
            """);
    assertThat(outcomes(report))
        .containsExactly(
            "tests/public.rs||a::panics [PASSED]",
            "tests/public.rs||b [FAILED]",
            "tests/public.rs||c [SKIPPED]");
    assertThat(report.isComplete()).isTrue();
    assertThat(read(TestReportFormat.LIBTEST, "running 2 tests\ntest a ... ok").isComplete())
        .isFalse();
  }

  @Test
  void junitKeepsGroupsApartAndSurvivesControlCharacters() {
    TestReport report =
        read(
            TestReportFormat.JUNIT_XML,
            """
            <?xml version="1.0"?>
            <testsuites>
              <testcase name="a &amp; b" classname="test" file="/workspace/x.test.ts"/>
              <testsuite name="group">
                <testcase name="a" classname="test"><failure>\033[31mred</failure></testcase>
                <testcase name="a" classname="Other"><skipped/></testcase>
              </testsuite>
            </testsuites>
            """);
    assertThat(outcomes(report))
        .containsExactly(
            "x.test.ts||a & b [PASSED]", "|group|a [FAILED]", "|group > Other|a [SKIPPED]");
    assertThat(report.isComplete()).isTrue();
  }

  @Test
  void junitExpandsNoEntity() {
    String xml =
        "<!DOCTYPE t [<!ENTITY e SYSTEM 'file:///etc/passwd'>]><testsuite><testcase name='&e;'>&e;</testcase></testsuite>";
    assertThat(outcomes(read(TestReportFormat.JUNIT_XML, xml))).containsExactly("||&e; [PASSED]");
  }

  @Test
  void junitReadsEveryDocumentEvenAfterOneThatWasCutOff() {
    String first = "<testsuite name='A'><testcase name='a'><!-- <error/> --></testcase>";
    String second =
        """
        <?xml version="1.0"?><testsuites><testsuite name="B" note="1 > 0">
        <testcase name="&#233;&#x1F600;é"><system-out><![CDATA[<failure/>]]></system-out></testcase>
        </testsuite></testsuites>
        """;
    TestReport both = read(TestReportFormat.JUNIT_XML, first + "</testsuite>done\n" + second);
    assertThat(outcomes(both)).containsExactly("|A|a [PASSED]", "|B|é😀é [PASSED]");
    assertThat(both.isComplete()).isTrue();
    TestReport cut = read(TestReportFormat.JUNIT_XML, first + "<testcase name='lost'>" + second);
    assertThat(outcomes(cut)).isEqualTo(outcomes(both));
    assertThat(cut.isComplete()).isFalse();
  }

  @Test
  void tapSubtestsAreTestsInTheGroupOfTheirParent() {
    TestReport report =
        read(
            TestReportFormat.TAP,
            """
                not ok 1 - a
                  ---
                  output: |
                    ok 2 - quoted
                  ...
                1..1
            not ok 1 - bare # TODO
                # Subtest: indented
                ok 1 - a
            ok 2 - indented
            ok 3 - braces {
                1..1
                ok 1 - a
            }
            # Subtest: hangs
                # Subtest: deeper
                    ok 1 - a
            """);
    assertThat(outcomes(report))
        .containsExactly(
            "|bare|a [SKIPPED]",
            "||bare [SKIPPED]",
            "|indented|a [PASSED]",
            "||indented [PASSED]",
            "|braces|a [PASSED]",
            "||braces [PASSED]",
            "|hangs > deeper|a [PASSED]");
    assertThat(report.isComplete()).isFalse();
  }

  private static String render(TestReportFormat format, List<Boolean> passes) {
    StringBuilder text = new StringBuilder();
    String[] parts =
        switch (format) {
          case TAP ->
              new String[] {"1.." + passes.size() + "\n", "ok - t%d\n", "not ok - t%d\n", ""};
          case GO ->
              new String[] {
                "{\"Action\":\"start\"}\n",
                "{\"Action\":\"pass\",\"Test\":\"t%d\"}\n",
                "{\"Action\":\"fail\",\"Test\":\"t%d\"}\n",
                "{\"Action\":\"pass\"}\n"
              };
          case LIBTEST ->
              new String[] {
                "running 9 tests\n",
                "test t%d ... ok\n",
                "test t%d ... FAILED\n",
                "test result: ok\n"
              };
          default ->
              new String[] {
                "<testsuite>\n",
                "<testcase name='t%d'/>\n",
                "<testcase name='t%d'><error/></testcase>\n",
                "</testsuite>\n"
              };
        };
    text.append(parts[0]);
    for (int i = 0; i < passes.size(); i++) {
      text.append(parts[passes.get(i) ? 1 : 2].replace("%d", Integer.toString(i)));
    }
    return text.append(parts[3]).toString();
  }

  @Provide
  Arbitrary<TestReportFormat> formats() {
    return Arbitraries.of(
        TestReportFormat.TAP,
        TestReportFormat.GO,
        TestReportFormat.LIBTEST,
        TestReportFormat.JUNIT_XML);
  }

  @Property(seed = "1")
  void aWholeReportReadsBackAndOneThatLostItsLastLineIsIncomplete(
      @ForAll("formats") TestReportFormat format,
      @ForAll @Size(min = 1, max = 20) List<Boolean> passes) {
    String text = render(format, passes);
    TestReport whole = read(format, text);
    assertThat(whole.all().map(TestStatus.PASSED::equals)).containsExactlyElementsOf(passes);
    assertThat(whole.isComplete()).isTrue();
    assertThat(read(format, text.substring(0, text.stripTrailing().lastIndexOf('\n'))).isComplete())
        .isFalse();
  }

  @Property(seed = "2")
  void damageNeverThrowsAndNeverTurnsFailuresIntoMorePassesThanItTouched(
      @ForAll("formats") TestReportFormat format, @ForAll String junk, @ForAll int position) {
    String text = render(format, List.of(false, false, false));
    int at = Math.floorMod(position, text.length());
    TestReport report = read(format, text.substring(0, at) + junk + text.substring(at));
    assertThat(report.all().filter(TestStatus.PASSED::equals).count()).isLessThanOrEqualTo(1);
  }
}
