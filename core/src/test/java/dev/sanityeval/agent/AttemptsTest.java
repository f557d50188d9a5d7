package dev.sanityeval.agent;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.testing.AddTask;
import dev.sanityeval.testing.GatewayProjectTest;
import dev.sanityeval.testing.MockServer;
import dev.sanityeval.testing.ScriptedProvider;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class AttemptsTest extends GatewayProjectTest {
  private static final String PUBLIC_ONLY =
      "echo 'add() { echo $(($2 + $1 * ($1 > 0))); }' > add.sh";

  @Test
  void theAgentGetsThePublicErrorsAndGoesOnInTheSameWorkspaceAndHome() throws IOException {
    project.agent(
        "slow",
        "cat; if [ -e ~/tried ] && [ -e notes ]; then %s; fi; touch ~/tried notes"
            .formatted(AddTask.SOLVE),
        "");
    assertThat(project.eval("slow", "--max-attempts 3").exits(0).err())
        .contains("Up to 3 attempts a task, 3 in all");

    assertThat(text(trial(0), "/status") + " " + text(trial(0), "/attempts")).isEqualTo("pass 2");
    assertThat(log("agent"))
        .contains("attempt 2 of at most 3", "not ok", "twins")
        .doesNotContain("negative", "swapped");
    assertThat(log("attempt-1")).contains("twins");
  }

  @Test
  void hiddenTestsRunOnceAtTheEndAndEarnNoOtherAttempt() throws IOException {
    project.write("sanity.toml", "harness.max_attempts = 3\n");
    JsonNode trial = project.trialOf(PUBLIC_ONLY, "");
    assertThat(text(trial, "/status") + " " + text(trial, "/attempts")).isEqualTo("fail 1");
    assertThat(project.filesWith("out/shell-add", "negative")).containsExactly("validation.log");
  }

  @Test
  void solutionCodeFindsNoHiddenTestToPrintBetweenAttempts() throws IOException {
    JsonNode trial = project.trialOf("cat; echo 'cat ./*_test.sh' >> add.sh", "--max-attempts 2");
    assertThat(text(trial, "/attempts")).isEqualTo("2");
    assertThat(log("agent")).contains("check twins").doesNotContain(AddTask.HIDDEN_MARKER);
  }

  @Test
  void anAttemptThatTimedOutIsFollowedByOneThatStillHasTheGateway() throws IOException {
    try (MockServer provider = new MockServer(ScriptedProvider.playing(ANSWERS))) {
      eval(
              provider,
              "if grep -q 'attempt 2'; then ask -f && %s; else sleep 100; fi"
                  .formatted(AddTask.SOLVE),
              "--max-attempts 2 --timeout 3")
          .exits(0);
    }
    assertThat(text(trial(0), "/status")).isEqualTo("pass");
  }

  @ParameterizedTest
  @ValueSource(strings = {"ask", "rm run.sh"})
  void aProviderFaultOrAViolationEndsTheAttempts(String script) throws IOException {
    try (MockServer provider = new MockServer(ScriptedProvider.playing("turns: [error: 401]"))) {
      eval(provider, script, "--max-attempts 3");
    }
    assertThat(text(trial(0), "/attempts")).isEqualTo("1");
  }
}
