package dev.sanityeval.agent.nativeloop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.support.config.Api;
import dev.sanityeval.support.io.Json;
import dev.sanityeval.testing.MockServer;
import dev.sanityeval.testing.NativeProjectTest;
import dev.sanityeval.testing.ScriptedProvider;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** The native agent under a policy: refusals, hooks, roles and sub-agents. */
class NativeRolesTest extends NativeProjectTest {
  private static String start(String role) {
    return call("Agent", "{role: " + role + ", prompt: 'Job for " + role + "'}");
  }

  private static String outline(JsonNode line) {
    return line.path("role").asString("-")
        + " "
        + text(line, "/tool")
        + " "
        + text(line, "/status");
  }

  private List<String> outline(String policy, String turns, String flags) throws IOException {
    project.write("policy.toml", policy);
    return play(turns, "--policy policy.toml " + flags).stream()
        .map(NativeRolesTest::outline)
        .toList();
  }

  @Tag("slow")
  @Test
  void anOrchestratorThatOnlyReadsHasACoderWriteAndATesterTest() throws IOException {
    project.write(
        "policy.toml",
        """
        [roles.orchestrator]
        allow = ["Read", "Agent:coder", "Agent:tester"]
        [roles.coder]
        allow = ["Read", "Write:bank.go"]
        [roles.tester]
        allow = ["Read", "Bash:go test *"]
        """);
    String write =
        "- write: {path: bank.go, content: %s}\n"
            .formatted(
                Json.compact(Files.readString(Path.of("tasks/go/bank-account/solution/bank.go"))));
    String test = "- shell: go test ./...\n";
    String spoil = "- write: {path: bank.go, content: spoilt}\n";
    String script =
        "turns:\n- read: README.md\n"
            + spoil
            + (start("coder") + write + test + "- say: Written.\n")
            + (start("tester") + spoil + test + "- say: All pass.\n");
    try (MockServer server = new MockServer(ScriptedProvider.playing(script))) {
      provider(server, Api.MESSAGES);
      project
          .sanity(
              "eval --agent native --model own/m --policy policy.toml --role orchestrator --tasks go/bank-account --output out")
          .exits(0);

      assertThat(text(body(server, 0), "/system")).contains("orchestrator", "coder, tester");
      assertThat(body(server, 3).path("messages"))
          .singleElement()
          .asString()
          .contains("Job for coder");
      assertThat(ScriptedProvider.request(server.requests.get(3)).offeredTools())
          .doesNotContainKey("Agent");
      assertThat(server.requests.getLast().body())
          .contains("Written.", "All pass.")
          .doesNotContain("sync.Mutex");
    }
    assertThat(text(trial(0), "/status")).isEqualTo("pass");
    assertThat(project.sanity("show out --trace bank-account --json").json().at("/trials/0/calls"))
        .map(call -> text(call, "/role") + " " + text(call, "/tool") + " " + text(call, "/outcome"))
        .containsExactly(
            "orchestrator Read ok",
            "orchestrator Write blocked",
            "orchestrator Agent ok",
            "coder Write ok",
            "coder Bash blocked",
            "orchestrator Agent ok",
            "tester Write blocked",
            "tester Bash ok");
    project.sanity("verify out").exits(0);
  }

  @Test
  void aDeniedCallLeavesNoEffectAndTheModelAndTheReaderAreToldWhy() throws IOException {
    List<String> calls =
        outline(
            "deny = [\"Bash:rm *\", \"Write:*_test.sh\"]",
            """
            - shell: ln -s public_test.sh alias
            - shell: echo x && rm run.sh
            - write: {path: alias, content: x}
            - edit: {path: public_test.sh, old: small, new: x}
            """
                + SOLVE,
            "");

    assertThat(calls)
        .containsExactly(
            "- Bash allowed",
            "- Bash blocked",
            "- Write blocked",
            "- Write blocked",
            "- Bash allowed");
    assertThat(text(trial(0), "/status")).isEqualTo("pass");
    assertThat(log("agent")).contains("blocked and did not run");
    assertThat(project.sanity("show out --trace add").exits(0).out())
        .containsSubsequence(
            "What was blocked",
            "Step 2: Bash echo x && rm run.sh",
            "\"Bash:rm *\"",
            "Step 3: Write alias",
            "Step 2 is the first call that was blocked");
  }

  @Test
  void aRoleIsCappedByTheTopLevelAndStartsOnlyTheRolesThatItNames() throws IOException {
    List<String> calls =
        outline(
            """
            deny = ["Bash:touch *"]
            [roles.lead]
            allow = ["Agent:helper"]
            [roles.helper]
            allow = ["Bash"]
            [roles.admin]
            """,
            start("admin")
                + start("helper")
                + "- shell: touch x\n"
                + start("admin")
                + start("lead")
                + "- shell: ls\n- say: Done.\n- shell: ls\n",
            "--role lead");

    assertThat(calls)
        .containsExactly(
            "lead Agent blocked",
            "lead Agent allowed",
            "helper Bash blocked",
            "helper Agent blocked",
            "helper Agent blocked",
            "helper Bash allowed",
            "lead Bash blocked");
  }

  @Test
  void aRoleThatStartsItselfGoesOnlySoDeep() throws IOException {
    assertThat(
            outline(
                "[roles.self]\nallow = [\"Agent:self\"]", start("self").repeat(5), "--role self"))
        .hasSize(5);

    assertThat(log("agent")).containsOnlyOnce("You can start no sub-agent");
  }

  @Test
  void subAgentsShareTheTrialsTurns() throws IOException {
    assertThat(
            outline("[roles.helper]", start("helper") + "- shell: ls\n".repeat(5), "--max-turns 3"))
        .hasSize(3);

    assertThat(blame(0)).isEqualTo("agent trial_cap");
  }

  @Test
  void withNoPolicyThereIsNoRoleToStart() throws IOException {
    assertThat(outputs(start("coder")))
        .containsExactly("Error: You can start no sub-agent. Do the work yourself.");
  }

  @Test
  void aResultThatAHookObjectsToNeverReachesTheModel() throws IOException {
    project.append(
        "sanity.toml",
        "[[hooks.post_tool_use]]\ncommand = \"sh\"\nargs = [\"-c\", \"! grep -q 1764\"]\n");
    try (MockServer server =
        new MockServer(ScriptedProvider.playing("turns: [shell: echo $((42 * 42))]"))) {
      provider(server, Api.CHAT);
      project.eval("native", "--model own/m").exits(0);

      assertThat(text(body(server, 1), "/messages/3/content"))
          .contains("withheld")
          .doesNotContain("1764");
    }
  }

  @Tag("slow")
  @Test
  void theAgentsClockStandsStillWhileACallIsDecided() throws IOException {
    project.append("sanity.toml", "[[hooks.pre_tool_use]]\ncommand = \"sleep\"\nargs = [\"4\"]\n");

    play(SOLVE, "--timeout 3");

    assertThat(text(trial(0), "/status")).isEqualTo("pass");
  }
}
