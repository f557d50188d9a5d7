package dev.sanityeval.authoring.practice;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.testing.AddTask;
import dev.sanityeval.testing.ProjectTest;
import org.junit.jupiter.api.Test;

class HiddenRunTest extends ProjectTest {
  private static final String RUN = "--tasks-dir tasks run shell/add -w work";

  @Test
  void gradesAWorkspaceAsEvalWould() throws Exception {
    project.sanity("--tasks-dir tasks init shell/add -o work").exits(0);
    project.write("work/add.sh", "add() { echo $((${1#-} + $2)); }\n");
    project.sanity(RUN).exits(0);
    assertThat(project.sanity(RUN + " --hidden").exits(1).out())
        .contains("5 of 6 tests passed", "score 0.66", "failed: negative");

    project.shell("cd work; " + AddTask.SOLVE).exits(0);
    assertThat(
            project
                .sanity(RUN + " --hidden --json")
                .exits(0)
                .json()
                .at("/attempts/0/score")
                .asDouble())
        .isEqualTo(1);
    assertThat(project.filesWith("work", AddTask.HIDDEN_MARKER)).isEmpty();

    project.append("work/public_test.sh", "\n");
    assertThat(project.sanity(RUN + " --hidden").exits(1).out())
        .contains("public_test.sh", "score 0.00");
  }
}
