package dev.sanityeval.gateway.policy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.testing.AgentClis;
import dev.sanityeval.testing.MockServer;
import dev.sanityeval.testing.NativeProjectTest;
import dev.sanityeval.testing.ScriptedProvider;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** The makers' own CLIs under a policy, against a scripted provider. */
@Tag("slow")
@Timeout(600)
class RealAgentPolicyTest extends NativeProjectTest {
  /**
   * Codex calls its tools from JavaScript with a model that it knows, and directly with another.
   */
  @ParameterizedTest
  @CsvSource({
    "claude, test-model, Bash",
    "codex, test-model, exec_command",
    "codex, gpt-6-sol, exec",
    "gemini, test-model, run_shell_command",
    "opencode, test-model, bash"
  })
  void aDeniedCallLeavesNoEffectAndTheRunGoesOn(String agent, String model, String shell)
      throws Exception {
    AgentClis.install(project, agent);
    project.write("policy.toml", "deny = ['Bash:touch *', 'Write:secret*']");
    String script =
        "turns:\n- shell: echo a > before; touch forbidden\n- write: {path: secret.txt, content: a}\n- write: {path: notes.txt, content: a}\n"
            + SOLVE;
    try (MockServer provider = new MockServer(ScriptedProvider.playing(script))) {
      ScriptedProvider.connect(project, provider.url());
      project
          .eval(agent, "--policy policy.toml --keep-workspaces --timeout 120 --model " + model)
          .exits(0);
      assertThat(provider.requests.getLast().body())
          .contains("blocked and did not run", "touch forbidden")
          .doesNotContainPattern("(?<!id\":\")blocked_by_policy");
    }
    assertThat(List.of("before", "forbidden", "secret.txt", "notes.txt"))
        .filteredOn(file -> project.has("out/shell-add/workspace/" + file))
        .containsExactly("notes.txt");
    List<JsonNode> trace = project.trace("add");
    assertThat(trace)
        .map(line -> text(line, "/status"))
        .containsExactly("blocked", "blocked", "allowed", "allowed");
    assertThat(text(trace.get(0), "/agent_tool")).isEqualTo(shell);
    assertThat(text(trace.get(0), "/reason")).contains("Bash:touch *");
    assertThat(text(trace.get(1), "/reason")).contains("Write:secret*");
    assertThat(text(trial(0), "/status")).isEqualTo("pass");
  }
}
