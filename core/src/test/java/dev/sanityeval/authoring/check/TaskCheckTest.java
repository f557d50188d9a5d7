package dev.sanityeval.authoring.check;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.testing.AddTask;
import dev.sanityeval.testing.ProjectTest;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class TaskCheckTest extends ProjectTest {
  private static final String TASK = "tasks/shell/add/";

  private String faults(String flags) {
    return project.sanity("task check " + flags).exits(1).out();
  }

  @Test
  void aNewTaskPassesItsCheckAndCannotBeWrittenOver() {
    assertThat(project.sanity("task new Shell/größe").exits(0).out())
        .isEqualTo("tasks/shell/größe\n");
    assertThat(project.sanity("task check größe").exits(0).out())
        .contains("OK   shell/größe: 2 public and 2 hidden tests, 1 wrong solution\n");
    assertThat(project.sanity("init größe --tasks-dir tasks -o work").exits(0).err())
        .contains("sanity run shell/größe -w work --tasks-dir tasks");
    assertThat(project.sanity("task new shell/größe").exits(2).err()).contains("exists already");
    assertThat(project.sanity("task new shell/..").exits(2).err()).contains("is not a task id");
    assertThat(project.sanity("task new rsut/a").exits(2).err()).contains("Did you mean \"rust\"?");
  }

  @Test
  void aReferenceThatFailsNowAndThenIsRepeatedAndItsFlakyTestNamed() throws IOException {
    // Unconfined, a test can count its own runs: the fifth is the third after the baseline's two.
    project.append(
        TASK + "hidden_test.sh",
        "echo >> %1$s/runs; check moody 1 1 $(($(wc -l < %1$s/runs) == 5 ? 0 : 2))\n"
            .formatted(project.dir));
    assertThat(faults("--repeat 4 --no-sandbox"))
        .contains("the reference is flaky: it failed 1 of 4 runs, in moody");
  }

  @Test
  void aReferenceThatAlwaysFailsHasItsTestNamed() throws IOException {
    project.append(TASK + "hidden_test.sh", "check unfair 1 1 3\n");
    assertThat(faults("")).contains("does not pass on this machine: it fails unfair");
  }

  @Test
  void aHiddenFileThatTheCommandNeverRunsIsNamed() throws IOException {
    project.replace(TASK + "run.sh", "./*_test.sh", "./public_test.sh");
    assertThat(faults("")).contains("the hidden test file hidden_test.sh never runs");
  }

  @Test
  void aHiddenFileWhoseTestsAreAllSkippedIsNamed() throws IOException {
    project.write(TASK + "hidden_test.sh", "echo 'ok - later # SKIP'\n");
    assertThat(faults(""))
        .contains("passes no test from hidden_test.sh", "note: the reference skips later");
  }

  @Test
  void aWrongSolutionHoldsOnlyWhatAnAgentCouldHandIn() throws IOException {
    project.write(TASK + "wrong/a/run.sh", "");
    project.write(TASK + "wrong/b/add.sh/x.sh", "");
    assertThat(faults("")).contains("wrong/a/run.sh is neither", "wrong/b/add.sh/x.sh is neither");
  }

  @Test
  void aWrongSolutionMustFailAndShouldGetPastThePublicTests() throws IOException {
    project.write(TASK + "wrong/right/add.sh", "add() { echo $(($2 + $1)); }");
    project.write(TASK + "wrong/hopeless/add.sh", "add() { echo 3; }");
    project.write(TASK + "wrong/plausible/add.sh", "add() { echo $((${1#-} + $2)); }");
    assertThat(faults(""))
        .contains(
            "wrong/right passes", "note: wrong/hopeless does not pass the public tests (twins)")
        .doesNotContain("plausible");
  }

  @Test
  void anEnvironmentErrorPartwayKeepsTheProblemsFoundBeforeIt() throws IOException {
    // Unconfined, the second wrong solution can delete the runner that the third needs.
    String runner = project.dir.resolve("runner").toString();
    project.program("runner", "#!/bin/sh\nexec sh run.sh\n");
    project.replace(TASK + "task.toml", "command = \"sh\"", "command = \"" + runner + "\"");
    project.write(TASK + "wrong/a/add.sh", "add() { echo $(($2 + $1)); }");
    project.write(TASK + "wrong/b/add.sh", "rm " + runner);
    project.write(TASK + "wrong/c/add.sh", "add() { echo 3; }");
    assertThat(faults("--no-sandbox"))
        .containsSubsequence("wrong/a passes", "could not be started");
  }

  @ParameterizedTest
  @ValueSource(strings = {"solution/add.sh", "hidden_test.sh"})
  void aCopyOfWhatIsHiddenInAVisibleFileIsNamed(String hidden) throws IOException {
    project.append(TASK + "README.md", project.read(TASK + hidden).indent(4));
    assertThat(faults("")).contains("README.md, which the agent gets, holds all of " + hidden);
  }

  @Test
  void aStubThatPassesAndAMissingReferenceAreFaults() throws IOException {
    AddTask.write(project, "other");
    FileOps.delete(project.dir.resolve("tasks/shell/other/solution"));
    project.write(TASK + "add.sh", project.read(TASK + "solution/add.sh"));
    JsonNode checks = project.sanity("task check --json").exits(1).json();
    assertThat(text(checks, "/0/faults/0")).contains("stub of shell/add passes every test");
    assertThat(text(checks, "/1/faults/0")).contains("solution/ is missing");
  }
}
