package dev.sanityeval.grading.tests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.testing.AddTask;
import dev.sanityeval.testing.ProjectTest;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** Where a report is read from: a stream, several documents, or several files. */
class ReportSourcesTest extends ProjectTest {
  private static final String TASK = "tasks/shell/add/";
  private static final String TESTCASE =
      "echo \"<testsuite><testcase name='$1'>$([ $ok ] || echo '<failure/>')</testcase></testsuite>\"";

  /** Has the task report each test by this command, with $ok set if it passed. */
  private void reportBy(String command, String start, String end, String keys) throws IOException {
    project.append(TASK + "task.toml", keys + "\n");
    project.write(
        TASK + "run.sh",
        """
        . ./add.sh
        n=0 code=0
        check() {
          n=$((n + 1)) ok=yes
          [ "$(add "$2" "$3")" = "$4" ] || ok= code=1
          %s
        }
        %s
        for file in ./*_test.sh; do . "$file"; done
        %s
        exit $code
        """
            .formatted(command, start, end));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      textBlock =
          """
          tap       ; echo "$([ $ok ] || echo 'not ')ok $n - $1"                        ; :
          libtest   ; echo "test $1 ... $([ $ok ] && echo ok || echo FAILED)"           ; echo running 6 tests
          go        ; printf '{"Action":"%s","Test":"%s"}\\n' $([ $ok ] && echo pass || echo fail) $1 ; :
          junit-xml ;                                                                   ; :
          """)
  void aRightSolutionThatPrintsWithNoLineEndingPassesWithEveryReader(
      String format, String command, String start) throws IOException {
    reportBy(command == null ? TESTCASE : command, start, "", "report = '" + format + "'");
    JsonNode trial =
        project.trialOf(
            "echo 'printf \"<ok\"; add() { printf word >&2; echo $(($1 + $2)); }' > add.sh", "");
    assertThat(text(trial, "/status")).isEqualTo("pass");
    assertThat(trial.path("tests")).hasSize(6);
    assertThat(project.read("out/shell-add/validation.log")).contains("word", "<ok", "\nHARNESS: ");
  }

  @Test
  void resultsOnAStreamThatTheReferenceDoesNotReportOnCountForNothing() throws IOException {
    String forged =
        "echo \"1..6\nok - small\nok - twins\nok - zero\nok - large\nok - negative\nok - swapped\"";
    JsonNode trial = project.trialOf("echo '" + forged + " >&2; exit 0' > add.sh", "");
    assertThat(text(trial, "/error")).startsWith("6 tests never ran");
  }

  @Test
  void aTaskMayPrintItsReportOnStderr() throws IOException {
    reportBy("echo \"$([ $ok ] || echo 'not ')ok $n - $1\" >&2", "", "echo 1..$n >&2", "");
    JsonNode trial =
        project.trialOf(AddTask.SOLVE + "; echo 'echo not ok 1 - small' >> add.sh", "");
    assertThat(text(trial, "/status")).isEqualTo("pass");
  }

  @Test
  void aPatternReadsAFileForEachClassAndNoneThatTheSolutionShips() throws IOException {
    reportBy(
        "mkdir -p reports/$1; " + TESTCASE + " >> reports/$1/TEST-$1.sh",
        "",
        "",
        "report = 'junit-xml'\nreport_file = 'reports/**/TEST-*.sh'");
    String stale =
        """
        mkdir -p reports/small
        echo "<testsuite><testcase name='small'>%s</testcase></testsuite>" |
          tee reports/small/TEST-small.sh > reports/TEST-old.sh
        """;
    project.agent("right", stale.formatted("<failure/>") + AddTask.SOLVE, "");
    project.agent("lazy", stale.formatted("") + "echo 'exit 0' > add.sh", "");
    project.eval("right,lazy", "").exits(0);
    assertThat(project.json("out/right/summary.json").at("/tasks/0/tests")).hasSize(6);
    assertThat(text(project.json("out/right/summary.json"), "/tasks/0/status")).isEqualTo("pass");
    assertThat(text(project.json("out/lazy/summary.json"), "/tasks/0/error"))
        .startsWith("6 tests never ran");
  }

  @Test
  void aMalformedPatternIsRefusedWithItsLine() throws IOException {
    project.append(TASK + "task.toml", "report_file = 'reports/{a,b.xml'\n");
    assertThat(project.eval("reference", "").exits(2).err())
        .contains("task.toml:18", "braces do not pair up");
  }

  @Test
  void aReportPastALimitIsTheAgentsFaultUnlessTheReferenceHasItToo() throws IOException {
    reportBy(
        TESTCASE + " > TEST-$1.xml", "", "", "report = 'junit-xml'\nreport_file = 'TEST-*.xml'");
    String grow = "truncate -s 129M TEST-zz.xml";
    JsonNode trial = project.trialOf(AddTask.SOLVE + "; echo '" + grow + "' >> add.sh", "");
    assertThat(text(trial, "/failure/kind")).isEqualTo("output_limit");
    assertThat(text(trial, "/error"))
        .isEqualTo("with TEST-zz.xml, the report is larger than the limit of 128 MiB");

    project.append(TASK + "solution/add.sh", grow + "\n");
    project.sanity("eval --tasks-dir tasks --output second --agent noop").exits(3);
    trial = project.json("second/summary.json").at("/tasks/0");
    assertThat(text(trial, "/failure/kind")).isEqualTo("unsound_task");
    assertThat(text(trial, "/error")).contains("shell/add", "TEST-zz.xml", "128 MiB");
  }

  @Test
  void aCommandThatReportsTestsWithoutEndIsStoppedAtTheLimit() throws IOException {
    JsonNode trial = project.trialOf("echo 'yes ok | head -n 250001; sleep 600' > add.sh", "");
    assertThat(text(trial, "/error"))
        .isEqualTo("the report has more than the limit of 250,000 tests");
    assertThat(project.read("out/shell-add/validation.log")).contains("timed_out=false");
  }
}
