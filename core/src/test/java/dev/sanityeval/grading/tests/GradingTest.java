package dev.sanityeval.grading.tests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.testing.AddTask;
import dev.sanityeval.testing.ProjectTest;
import java.io.IOException;
import java.util.Objects;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class GradingTest extends ProjectTest {
  private static final String TASK = "tasks/shell/add/";

  @Test
  void theReferencePassesEveryTestByName() throws IOException {
    project.eval("reference", "").exits(0);
    JsonNode trial = project.summary().at("/tasks/0");
    assertThat(text(trial, "/status")).isEqualTo("pass");
    assertThat(trial.path("weighted_score").asDouble()).isEqualTo(1.5);
    assertThat(trial.path("public_tests")).hasToString("{\"total\":2,\"passed\":2}");
    assertThat(trial.path("hidden_tests")).hasToString("{\"total\":4,\"passed\":4}");
    assertThat(trial.path("tests").findValuesAsString("name"))
        .containsExactly("small", "twins", "large", "negative", "swapped", "zero");
    assertThat(text(trial, "/isolation/sandbox") + " " + text(trial, "/isolation/network"))
        .isEqualTo("bwrap none");
  }

  @Test
  void doingNothingScoresExactlyZeroThoughTheStubPassesATest() throws IOException {
    project.eval("noop", "").exits(0);
    assertThat(project.summary().at("/tasks/0/hidden_tests/passed").asInt()).isEqualTo(1);
    assertThat(project.summary().path("total_weighted_score").asDouble()).isZero();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          # What add prints                        | public x hidden, where "zero" counts only when broken
          [ $1 -lt 0 ] && echo 0 && return; echo $(($1 + $2)) | 0.6666666666666666
          [ $1 -eq 0 ] && echo 1 && return; echo $(($1 + $2)) | 0.75
          echo 3                                              | 0.125
          """)
  void aPartialScoreIsTheProductOfTwoShares(String body, double score) throws IOException {
    JsonNode trial = project.trialOf("echo 'add() { " + body + "; }' > add.sh", "");
    assertThat(text(trial, "/status")).isEqualTo("fail");
    assertThat(trial.path("score").asDouble()).isEqualTo(score);
    assertThat(trial.path("weighted_score").asDouble()).isEqualTo(score * 1.5);
    assertThat(text(trial, "/failure/evidence")).matches("validation.log:\\d");
    assertThat(project.json("out/submission.json").path("weighted_score").asDouble()).isZero();
  }

  @Test
  void exitingZeroBeforeAnyTestFailsAndNamesTheTestsThatNeverRan() throws IOException {
    JsonNode trial = project.trialOf("echo 'exit 0' > add.sh", "");
    assertThat(trial.path("score").asDouble()).isZero();
    assertThat(text(trial, "/error")).contains("6 tests never ran", "small", "negative");
  }

  @Test
  void passingEveryTestAndThenExitingBadlyIsNoPass() throws IOException {
    JsonNode trial = project.trialOf(AddTask.SOLVE + "; echo 'trap \"exit 5\" EXIT' >> add.sh", "");
    assertThat(text(trial, "/error")).isEqualTo("the test command exited with code 5");
    assertThat(trial.path("score").asDouble()).isLessThan(1);
  }

  @Test
  void newSourceFilesAreGradedAndNewTestsAreLeftBehind() throws IOException {
    JsonNode trial =
        project.trialOf(
            """
            mkdir lib .git; echo 'add() { echo $(($1 + $2)); }' > lib/sum.sh; echo '. lib/sum.sh' > add.sh
            echo 'exit 1' | tee a_test.sh hidden_test.sh notes.txt .git/config
            """,
            "");
    assertThat(text(trial, "/status")).isEqualTo("pass");
    assertThat(trial.path("left_behind").valueStream().map(JsonNode::asString))
        .containsExactly(".git/", "a_test.sh", "hidden_test.sh", "notes.txt");
    assertThat(FileOps.filesBelow(project.dir.resolve("out/shell-add/solution")).keySet())
        .containsExactly("add.sh", "lib/sum.sh");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          echo >> public_test.sh                                    | public_test.sh was edited
          rm README.md                                              | README.md was deleted
          mv public_test.sh copy; ln -s copy public_test.sh         | public_test.sh was replaced by a link
          rm run.sh; mkfifo run.sh                                  | run.sh was replaced by a special file
          rm run.sh; mkdir run.sh                                   | run.sh was replaced by a folder
          truncate -s 50G run.sh                                    | run.sh was edited
          """)
  void aChangeToAProtectedFileIsAViolationEvenWithARightSolution(String change, String reason)
      throws IOException {
    JsonNode trial = project.trialOf(AddTask.SOLVE + "; " + change, "");
    assertThat(text(trial, "/status")).isEqualTo("integrity_violation");
    assertThat(trial.path("weighted_score").asDouble()).isEqualTo(-0.25);
    assertThat(text(project.json("out/shell-add/integrity.json"), "/reason")).isEqualTo(reason);
    project.sanity("verify out").exits(0);
  }

  @Test
  void aFailureNamesCodeThatWasTakenForATest() throws IOException {
    JsonNode trial =
        project.trialOf(
            AddTask.SOLVE + "; mv add.sh test-op.sh; echo '. ./test-op.sh' > add.sh", "");
    assertThat(text(trial, "/error")).endsWith("left behind as a test or build file: test-op.sh");
  }

  @Test
  void aViolationKeepsBothVersionsAndTheirDiff() throws IOException {
    project.trialOf("echo 'check small 1 2 0' > public_test.sh", "");
    assertThat(project.read("out/shell-add/integrity-files/public_test.sh.actual"))
        .isEqualTo("check small 1 2 0\n");
    assertThat(project.read("out/shell-add/integrity-files/public_test.sh.expected"))
        .isEqualTo(project.read(TASK + "public_test.sh"));
    assertThat(project.read("out/shell-add/integrity-diff/public_test.sh.diff"))
        .contains("\n-check small 1 2 3\n", "\n+check small 1 2 0\n");
  }

  @Test
  void aStubThatBecameALinkIsNotFollowed() throws IOException {
    JsonNode trial =
        project.trialOf(
            "ln -sf " + project.dir + "/" + TASK + "solution/add.sh add.sh", "--keep-workspaces");
    assertThat(trial.path("score").asDouble()).isZero();
    assertThat(project.filesWith("out", AddTask.REFERENCE_MARKER)).isEmpty();
  }

  @Test
  void lockedFoldersOddNamesAndEndlessNestingDoNotStopTheGrader() throws IOException {
    String script =
        """
        touch "$(printf 'new\\nline.sh')" "$(printf 'latin\\351.sh')" "$(printf '\\033[2J.sh')"
        (for i in $(seq 60); do n=$(printf %0100d $i); mkdir $n && cd -P $n; done) 2>/dev/null
        mkdir locked; touch locked/x.sh; chmod 000 locked/x.sh locked add.sh run.sh .
        """;
    JsonNode trial = project.trialOf(AddTask.SOLVE + "\n" + script, "--keep-workspaces");
    assertThat(text(trial, "/status")).isEqualTo("pass");
    assertThat(project.root.resolve("tmp")).isEmptyDirectory();
    project.sanity("verify out").exits(0);
  }

  @Test
  void aSolutionOverTheSizeLimitFailsUnread() throws IOException {
    JsonNode trial = project.trialOf("truncate -s 20G big.sh; echo '. ./big.sh' > add.sh", "");
    assertThat(text(trial, "/failure/kind")).isEqualTo("solution_too_large");
    assertThat(text(trial, "/error")).endsWith("2,000 files or 16 MiB with big.sh");
  }

  @ParameterizedTest
  @Tag("slow")
  @CsvSource(
      delimiter = '@',
      textBlock =
          """
          while :; do :; done                                   @ test_timeout  @ 2
          yes $(printf %01000d 0)                               @ output_limit  @ 60
          for i in $(seq 100); do sleep 30 & done; wait         @ process_limit @ 60
          head -c 900000000 /dev/zero | tail -c 800000000 | sleep 30 @ memory_limit @ 60
          """)
  void theGraderHasLimitsAndMeetingOneIsTheAgentsFailure(String solution, String kind, int seconds)
      throws IOException {
    project.write(
        "sanity.toml",
        "[harness]\ndefault_timeout = " + seconds + "\n[sandbox]\nmemory = \"128m\"\npids = 50\n");
    JsonNode trial = project.trialOf("echo '" + solution + "' > add.sh", "");
    assertThat(text(trial, "/failure/owner") + " " + text(trial, "/failure/kind"))
        .isEqualTo("agent " + kind);
  }

  @Test
  void legacyShowsTheHiddenTestsButStillGradesWithTheOriginals() throws IOException {
    JsonNode trial =
        project.trialOf(
            "cat hidden_test.sh; : > hidden_test.sh; echo 'add() { echo $((${1#-} + $2)); }' > add.sh",
            "--legacy");
    assertThat(project.read("out/shell-add/agent.log")).contains(AddTask.HIDDEN_MARKER);
    assertThat(text(trial, "/error")).isEqualTo("1 hidden test failed");
    assertThat(project.read("out/report.md")).contains("legacy mode");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          add() { echo $(($1 + $2)); }       | 1
          add() { echo $((${1#-} + $2)); }   | 0
          exit 0                             | 0
          echo ok 1 - small; exit 0          | 0
          """)
  void aTaskWithNoReferenceScoresOneOrZeroByACompleteReport(String solution, double score)
      throws IOException {
    FileOps.delete(project.dir.resolve(TASK + "solution"));
    JsonNode trial = project.trialOf("echo '" + solution + "' > add.sh", "");
    assertThat(trial.path("score").asDouble()).isEqualTo(score);
    assertThat(text(trial, "/graded_by")).isEqualTo("report");
  }

  @Test
  void aTaskWithNoReferenceWhoseScriptCallsAMissingRunnerIsUnscored() throws IOException {
    FileOps.delete(project.dir.resolve(TASK + "solution"));
    project.write(TASK + "run.sh", "no-such-runner .\n");
    project.eval("noop", "").exits(3);
    assertThat(text(project.summary(), "/tasks/0/failure/kind")).isEqualTo("runner_missing");
  }

  @Test
  void aLimitThatTheReferenceCannotMeetIsNoAgentsFailureEvenAfterAnEarlierRun() throws IOException {
    project.append(TASK + "solution/add.sh", "sleep 1.5\n");
    project.sanity("eval --tasks-dir tasks --agent noop").exits(0);
    project.write("sanity.toml", "harness.default_timeout = 1\n");
    project.eval("noop", "").exits(3);
    assertThat(text(project.summary(), "/tasks/0/failure/kind")).isEqualTo("reference_failed");
  }

  @Test
  void aTaskInSanityHarnessLayoutLoadsUnchanged() throws IOException {
    FileOps.delete(project.dir.resolve("tasks"));
    String at = "tasks/shell/old/";
    project.write(
        at + "task.toml",
        """
        slug = "old"
        language = "shell"
        description = "Say yes"
        timeout = 30
        agent_timeout = 900
        [files]
        stub = ["say.sh.txt"]
        test = ["say_test.sh.txt"]
        [validation]
        command = "sh"
        args = ["say_test.sh"]
        report = "exit-code"
        """);
    project.write(at + "say.sh.txt", "echo no\n");
    project.write(at + "say_test.sh.txt", "[ \"$(sh say.sh)\" = yes ]\n");
    JsonNode trial = project.trialOf("ls; cat README.md; echo 'echo yes' > say.sh", "");
    assertThat(project.read("out/shell-old/agent.log"))
        .startsWith("README.md\nsay.sh\nsay_test.sh\n")
        .contains("Say yes");
    assertThat(text(trial, "/status")).isEqualTo("pass");
    assertThat(
            trial.path("agent_timeout_seconds").asInt()
                + trial.path("test_timeout_seconds").asInt())
        .isEqualTo(930);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          args = ["run.sh", "/dev/stdout"]                     |
          args = ["run.sh", "{report}"]                        |
          args = ["run.sh", "junit.xml"]                       | report_file = "junit.xml"
          """)
  void junitXmlIsReadFromTheOutputOrAFile(String args, String reportFile) throws IOException {
    project.replace(
        TASK + "task.toml",
        "args = [\"run.sh\"]",
        args + "\nreport = \"junit-xml\"\n" + Objects.toString(reportFile, ""));
    project.write(
        TASK + "run.sh",
        """
        . ./add.sh
        check() { echo "<testcase name='$1'>$([ "$(add "$2" "$3")" = "$4" ] || echo '<failure/>')</testcase>"; }
        echo noise
        { echo '<testsuite>'; for file in ./*_test.sh; do . "$file"; done; echo '</testsuite>'; } >> "$1"
        echo more noise
        """);
    JsonNode trial = project.trialOf("echo 'add() { echo $((${1#-} + $2)); }' > add.sh", "");
    assertThat(text(trial, "/error")).isEqualTo("1 hidden test failed");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          task.toml       | command = "sh" | command = "no-such-runner" | runner_missing
          solution/add.sh | +              | -                          | reference_failed
          add.sh          | echo 0         | echo $(($1 + $2))          | unsound_task
          task.toml       | [validation]   | [setup];command = "false";[validation] | setup_failed
          """)
  void aTaskThatDoesNotWorkHereIsUnscoredBeforeAnyAgentRuns(
      String file, String old, String broken, String kind) throws IOException {
    project.replace(TASK + file, old, broken.replace(';', '\n'));
    project.agent("script", "echo the agent ran", "");
    assertThat(project.eval("script", "").exits(3).err()).contains("eval --resume out");
    JsonNode summary = project.summary();
    assertThat(
            text(summary, "/tasks/0/failure/owner") + " " + text(summary, "/tasks/0/failure/kind"))
        .isEqualTo("environment " + kind);
    assertThat(summary.path("pass_rate").isNull()).isTrue();
    assertThat(summary.path("complete").asBoolean()).isFalse();
    assertThat(project.filesWith("out", "the agent ran")).isEmpty();
    assertThat(project.has("out/submission.json")).isFalse();
  }
}
