package dev.sanityeval.grading.tests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.testing.AddTask;
import dev.sanityeval.testing.Outcome;
import dev.sanityeval.testing.ProjectTest;
import java.io.IOException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/**
 * With no sandbox, a file of the project can stand for the calendar, and another can count runs.
 */
class ChangingNamesTest extends ProjectTest {
  private static final String TASK = "tasks/shell/add/";
  private static final String RANDOM = "$(od -An -N4 -tu4 /dev/urandom | tr -d ' ')";

  private int evals;

  @BeforeEach
  void countRunsOfTheReference() throws IOException {
    project.append(TASK + "solution/add.sh", "echo >> " + project.write("runs", "") + "\n");
    project.agent("right", AddTask.SOLVE, "");
  }

  private void addDatedTest(String today) throws IOException {
    project.append(
        TASK + "hidden_test.sh",
        "day=$(cat %s); check \"due $day\" 3 4 $([ $day = never ] && echo 8 || echo 7)\n"
            .formatted(project.write("today", today)));
  }

  private Outcome eval(String agent, String flags) {
    return project.sanity(
        "eval --tasks-dir tasks --no-sandbox --output out%d --agent %s %s"
            .formatted(++evals, agent, flags)
            .strip());
  }

  private JsonNode trial(String run) throws IOException {
    return project.json("out" + evals + "/" + run + "/summary.json").at("/tasks/0");
  }

  private int runsOfTheReference() throws IOException {
    int runs = project.read("runs").length();
    project.write("runs", "");
    return runs;
  }

  @Test
  void aNewYearIsLearntOnceAndAnOlderRunStillRegrades() throws IOException {
    addDatedTest("2026");
    eval("right", "").exits(0);
    project.write("today", "2027");
    assertThat(eval("right", "").exits(0).err()).contains("Learning again", "\"due 2026\"");
    assertThat(text(trial("."), "/status")).isEqualTo("pass");
    assertThat(trial(".").path("tests").findValuesAsString("name")).contains("due 2027");
    runsOfTheReference();
    eval("right", "").exits(0);
    assertThat(runsOfTheReference()).isZero();
    project.sanity("verify out1 --regrade --tasks-dir tasks --no-sandbox").exits(0);
  }

  @Test
  void aNameThatChangesInAnyOtherWayIsLearntAgainToo() throws IOException {
    addDatedTest("spring");
    eval("right", "").exits(0);
    project.write("today", "summer");
    eval("right", "").exits(0);
    assertThat(text(trial("."), "/status")).isEqualTo("pass");

    project.write("today", "never");
    eval("right", "").exits(3);
    assertThat(text(trial("."), "/failure/kind")).isEqualTo("reference_failed");
    assertThat(text(trial("."), "/error")).contains("due never");
  }

  @Test
  void randomNamesAreMatchedAndEachStillNeedsItsOwnPass() throws IOException {
    project.append(
        TASK + "public_test.sh",
        """
        check "seed %1$s" 5 6 11
        [ "$SKIP" ] || check "seed %1$s" 7 8 15
        """
            .formatted(RANDOM));
    project.append(
        TASK + "hidden_test.sh", "check \"at 0x7f" + RANDOM + " in $(mktemp -u)\" 1 0 1\n");
    project.agent("skips", AddTask.SOLVE + "; echo SKIP=1 >> add.sh", "");
    eval("right,skips,noop", "").exits(0);
    assertThat(text(trial("right"), "/status")).isEqualTo("pass");
    assertThat(trial("right").at("/public_tests/total").asInt()).isEqualTo(4);
    assertThat(text(trial("skips"), "/error")).startsWith("1 test never ran (seed ");
    assertThat(text(trial("noop"), "/error"))
        .isEqualTo("4 public tests failed; 4 hidden tests failed");
    project.sanity("verify out1/right --regrade --tasks-dir tasks").exits(0);
  }

  @Test
  void aNameThatCannotBeMatchedIsTheTasksFault() throws IOException {
    project.append(
        TASK + "hidden_test.sh", "check \"word $(echo " + RANDOM + " | tr 0-9 g-p)\" 1 0 1\n");
    eval("right", "").exits(3);
    assertThat(text(trial("."), "/failure/kind")).isEqualTo("unsound_task");
    assertThat(text(trial("."), "/error")).contains("The test \"word ", "Give it a fixed name");
  }

  @Test
  void testsThatNeverRanCostOneRunOfTheReferenceForEachCommandAndNoneForTheStub()
      throws IOException {
    project.write(TASK + "add.sh", "exit 1\n");
    project.agent("broken", "echo 'exit 2' > add.sh", "");
    eval("broken", "").exits(0);
    assertThat(runsOfTheReference()).as("with and without the hidden tests").isEqualTo(2);
    eval("noop", "").exits(0);
    assertThat(runsOfTheReference()).isZero();
    eval("broken", "--repeat 3 --parallel 3").exits(0);
    assertThat(runsOfTheReference()).isEqualTo(1);
  }

  @Test
  void aNameThatOnlyTheSolutionCannotMatchGetsMoreRunsAndThenAScore() throws IOException {
    project.append(TASK + "hidden_test.sh", "check \"seed ${SEED:-" + RANDOM + "}\" 1 0 1\n");
    String once = "'[ -s %1$s ] || SEED=odd; echo >%1$s'".formatted(project.write("seen", ""));
    project.agent("unlucky", AddTask.SOLVE + "; echo " + once + " >> add.sh", "");
    project.agent("renames", AddTask.SOLVE + "; echo SEED=odd >> add.sh", "");
    eval("unlucky,renames", "").exits(0);
    assertThat(text(trial("unlucky"), "/status")).isEqualTo("pass");
    assertThat(text(trial("renames"), "/error")).startsWith("1 test never ran (seed ");
  }
}
