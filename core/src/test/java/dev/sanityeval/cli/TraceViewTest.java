package dev.sanityeval.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.support.config.Api;
import dev.sanityeval.testing.MockServer;
import dev.sanityeval.testing.NativeProjectTest;
import dev.sanityeval.testing.ScriptedProvider;
import dev.sanityeval.testing.StoredSamples;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** {@code sanity show --trace}. */
class TraceViewTest extends NativeProjectTest {
  private static final String START = "- read: add.sh\n- shell: sh run.sh\n";

  private void run(String folder, String turns) throws IOException {
    project.write("script.yaml", "turns:\n" + turns);
    project
        .sanity("eval --tasks-dir tasks --agent native --mock script.yaml --output " + folder)
        .exits(0);
  }

  private static String writing(String body) {
    return "- write: {path: add.sh, content: 'add() { echo " + body + "; }'}\n";
  }

  @Test
  void itTellsWhatWasDoneAndWhereThatFirstDifferedFromTheMostSimilarPass() throws IOException {
    run("other", SOLVE);
    run("alike", START + writing("$(($1 + $2))"));
    run("out", START + writing("3") + "- shell: printf '\\033[2J'; sh run.sh\n");

    assertThat(project.sanity("show out --trace add").exits(0).out())
        .startsWith("FAIL shell/add by native\n")
        .containsPattern(
            "(?s)1 .* Read +ok +/workspace/add.sh\n +2 .* Bash +failed +sh run.sh\n +3 .* Write +ok")
        .contains(
            "What was blocked\n  Nothing.",
            "Step 2 is the first call that failed: Bash sh run.sh",
            "| not ok 2 - twins",
            "--against DIR");
    assertThat(
            project
                .sanity("show out --trace shell/add --against other --against alike -v")
                .exits(0)
                .out())
        .contains(
            "Step 3 is the first difference from a passing trial (native in alike): Write add.sh",
            "wrote another text to that file",
            "| 1\tadd() { echo 0; }")
        .doesNotContain("\033");
    JsonNode explanation =
        project
            .sanity("show out --trace ADD --against other --json")
            .exits(0)
            .json()
            .at("/trials/0");
    assertThat(
            text(explanation, "/first_failure/step") + text(explanation, "/first_difference/step"))
        .isEqualTo("21");
  }

  @Test
  void inAPlanATrialThatStoppedEarlyIsComparedWithARepeatThatPassed() throws IOException {
    try (MockServer server =
        new MockServer(
            ScriptedProvider.playing(
                "turns:\n- read: add.sh\n- say: No.\n- read: add.sh\n" + SOLVE))) {
      provider(server, Api.CHAT);
      project.eval("native", "--model own/m --repeat 2").exits(0);
    }

    assertThat(project.sanity("show out --trace add").exits(0).out())
        .containsSubsequence(
            "FAIL shell/add by native (own/m), repeat 1",
            "No call failed.",
            "It stopped after step 1, where a passing trial (native (own/m), repeat 2) went on with: Bash echo",
            "PASS shell/add by native (own/m), repeat 2");
    assertThat(project.read("out/report.html")).contains("It stopped after step 1");
  }

  @Test
  void aTaskThatIsNotThereIsAnErrorAndAnOldRunStillOpens() {
    Path stored = StoredSamples.UNSIGNED_RUN;

    assertThat(project.sanity("show " + stored + " --trace shell/ad").exits(2).err())
        .contains("no task \"shell/ad\"", "shell/add");
    assertThat(project.sanity("show " + stored + " --against " + stored).exits(2).err())
        .contains("needs --trace");
    assertThat(project.sanity("show " + stored + " --trace add").exits(0).out())
        .contains("No tool call was seen.");
  }
}
