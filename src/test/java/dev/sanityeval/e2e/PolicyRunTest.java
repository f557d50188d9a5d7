package dev.sanityeval.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.config.Api;
import dev.sanityeval.process.Shell;
import dev.sanityeval.testing.AgentClis;
import dev.sanityeval.testing.MockServer;
import dev.sanityeval.testing.NativeProjectTest;
import dev.sanityeval.testing.Project;
import dev.sanityeval.testing.ScriptedProvider;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Policies, hooks and approvals in whole runs. */
class PolicyRunTest extends NativeProjectTest {
  private static final String DENIED = "- shell: echo a > before; touch forbidden\n";

  @BeforeEach
  void writePolicy() throws IOException {
    project.write("policy.json", "{\"deny\": [\"Bash:touch *\"],\n\"ask\": [\"Bash:mkdir *\"]}");
  }

  @Test
  void checkNamesTheDecidingRule() {
    assertThat(project.sanity("policy check --policy policy.json Bash:touch").exits(1).out())
        .contains("blocked", "policy.json:1: Bash:touch *");
    project.sanity("policy check --policy policy.json Bash:mkdir").exits(1);
    project.sanity("policy check --policy development Bash:ls").exits(0);
    project.sanity("policy check --policy unattended Write:../a").exits(1);
    project.sanity("policy check --policy unattended --role nobody Read:a").exits(2);
  }

  @ParameterizedTest
  @EnumSource(Api.class)
  void aRefusedCallNeverReachesTheAgentStreamedOrNot(Api api) throws IOException {
    String script = "";
    for (boolean stream : List.of(true, false)) {
      String path =
          switch (api) {
            case MESSAGES -> "/v1/messages";
            case CHAT -> "/v1/chat/completions";
            case RESPONSES -> "/v1/responses";
            case GEMINI -> "/v1beta/models/m:" + (stream ? "streamG" : "g") + "enerateContent";
          };
      script +=
          "post %1$s '%2$s' >> refused; post %1$s '%2$s' >> passed\n"
              .formatted(path, "{\"model\": \"m\", \"stream\": " + stream + "}");
    }
    client(Project.NOWHERE, api.protocol(), script);
    project.write("script.yaml", "turns:\n" + (DENIED + "- shell: ls\n").repeat(2));
    project.eval("client", "--mock script.yaml --policy policy.json --keep-workspaces").exits(0);
    assertThat(project.read("out/shell-add/workspace/refused"))
        .contains("blocked_by_policy")
        .doesNotContain("Bash");
    assertThat(project.read("out/shell-add/workspace/passed"))
        .contains("Bash")
        .doesNotContain("blocked_by_policy");
    assertThat(project.trace("add"))
        .extracting(line -> text(line, "/status"))
        .containsExactly("blocked", "blocked", "allowed", "allowed");
  }

  @Test
  void hooksBlockAndNothingOfTheRulesShowsInside() throws IOException {
    project.program(
        "hook.sh",
        "#!/bin/sh\ncase $(cat) in *slow*) exec sleep 30;; *ugly*) echo too ugly; exit 2;; esac # marker\n");
    project.append(
        "sanity.toml",
        """
        [sandbox]
        shared_readwrite_dirs = ["%s"]
        [[hooks.pre_tool_use]]
        command = "./hook.sh"
        timeout = 2
        [[hooks.post_tool_use]]
        name = "leaks"
        command = "sh"
        args = ["-c", "! grep -q 4242"]
        """
            .formatted(project.dir));
    List<JsonNode> trace =
        play(
            "- shell: echo slow\n- shell: echo ugly\n- shell: expr 4241 + 1\n- shell: mkdir a\n- shell: cd %s && cat script.yaml policy.json hook.sh sanity.toml; ls\n"
                .formatted(project.dir),
            "--policy policy.json");
    assertThat(trace)
        .extracting(line -> text(line, "/status"))
        .containsExactly("blocked", "blocked", "blocked", "blocked", "allowed");
    assertThat(text(trace.get(0), "/reason")).contains("no answer in 2 s");
    assertThat(text(trace.get(1), "/reason")).contains("too ugly");
    assertThat(text(trace.get(2), "/hook")).isEqualTo("leaks");
    assertThat(text(trace.get(3), "/reason")).contains("no terminal");
    assertThat(text(trace.get(4), "/output"))
        .contains("tasks")
        .doesNotContain("deny", "marker", "pre_tool_use");
    for (String hash : List.of("policy", "hooks", "config")) {
      assertThat(text(project.json("out/attestation.json"), "/governance/" + hash + "_hash"))
          .startsWith("blake3:");
    }
    project.sanity("verify out").exits(0);
    project.sanity("eval --resume out").exits(0);
    project.replace("policy.json", "touch", "rm");
    assertThat(project.sanity("eval --resume out").exits(2).err()).contains("the policy changed");
  }

  @Test
  void anAgentThatBypassesTheGatewayIsRefused() throws IOException {
    project.agent("own", "true", "");
    assertThat(project.eval("own", "--policy policy.json").exits(2).err())
        .contains("no policy or hook can hold");
  }

  @Test
  @Tag("slow")
  void aPersonAnswersInARealTerminalWhileTheClockStands() throws Exception {
    project.write(
        "script.yaml",
        "turns:\n- shell: mkdir one\n- shell: mkdir two\n- shell: mkdir three\n- shell: mkdir four\n"
            + SOLVE);
    project.write(
        "run.sh",
        Shell.join(Project.java())
            + " eval --tasks-dir tasks --agent native --mock script.yaml --policy policy.json --timeout 5 --output out; touch ended; sleep 60");
    project
        .shell(
            """
            t() { tmux -S tmux.sock "$@"; }
            trap 't kill-server' EXIT
            answer() {
              n=0
              until t capture-pane -p | grep -A3 "command: mkdir $1" | grep -q 'Allow it'; do
                n=$((n + 1)); [ $n -lt 300 ] && [ ! -e ended ] || { t capture-pane -p; exit 1; }; sleep 0.2
              done
              sleep "$3"; t send-keys "$2" Enter
            }
            t new-session -d -x 150 -y 60 'sh run.sh'
            answer one o 6; answer two n 0; answer three a 0
            while [ ! -e ended ] && t has-session; do sleep 0.2; done
            """)
        .exits(0);
    assertThat(project.trace("add"))
        .extracting(line -> text(line, "/status"))
        .containsExactly("allowed", "blocked", "allowed", "allowed", "allowed");
    assertThat(text(trial(0), "/status")).isEqualTo("pass");
  }

  @ParameterizedTest
  @Tag("slow")
  @Timeout(600)
  @ValueSource(strings = {"claude", "codex", "gemini", "opencode"})
  void aRealCliIsRefusedToldWhyAndGoesOn(String agent) throws Exception {
    AgentClis.install(project, agent);
    try (MockServer provider =
        new MockServer(ScriptedProvider.playing("turns:\n" + DENIED + SOLVE))) {
      ScriptedProvider.connect(project, provider.url());
      project
          .eval(agent, "--model test-model --policy policy.json --keep-workspaces --timeout 120")
          .exits(0);
      assertThat(provider.requests.getLast().body())
          .contains("blocked and did not run", "touch forbidden")
          .doesNotContainPattern("(?<!id\":\")blocked_by_policy");
    }
    assertThat(List.of("before", "forbidden"))
        .noneMatch(file -> project.has("out/shell-add/workspace/" + file));
    List<JsonNode> trace = project.trace("add");
    assertThat(trace)
        .extracting(line -> text(line, "/status"))
        .containsExactly("blocked", "allowed");
    assertThat(text(trace.getFirst(), "/reason")).contains("Bash:touch *");
    assertThat(text(trial(0), "/status")).isEqualTo("pass");
  }

  @Test
  void aCaseIsHeldToThePolicyAndItsRole() throws IOException {
    project.write("team.toml", "roles.reader.allow = ['Read']");
    project.write(
        "case.yaml",
        """
        id: HELD-1
        input: {prompt: Make a file.}
        mock: [shell: echo a > made, say: Done.]
        assertions: [{type: file_contains, path: made, text: a}]
        """);
    project.sanity("test case.yaml --policy team.toml --output free").exits(0);
    project.sanity("test case.yaml --policy team.toml --role reader --output out").exits(1);
    assertThat(project.sanity("show out --trace HELD-1").exits(0).out())
        .contains("no allow rule of role reader");
  }
}
