package dev.sanityeval.agent.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import dev.sanityeval.domain.usage.Tokens;
import dev.sanityeval.domain.usage.Usage;
import dev.sanityeval.gateway.llm.ModelRequest;
import dev.sanityeval.support.config.Api;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.Json;
import dev.sanityeval.testing.AgentClis;
import dev.sanityeval.testing.MockServer;
import dev.sanityeval.testing.Project;
import dev.sanityeval.testing.ProjectTest;
import dev.sanityeval.testing.Running;
import dev.sanityeval.testing.ScriptedProvider;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;

/** Real CLIs in the sandbox, through a gateway that forwards to a scripted provider. */
@Tag("slow")
@Timeout(900)
class RealAgentsTest extends ProjectTest {
  private static final String SOLUTION = "add() { echo $(($1 + $2)); }\n";

  // The search is encoded, so that redaction hides nothing.
  private static final String SCRIPT =
      """
      usage: {input_tokens: 100, cached_input_tokens: 40, output_tokens: 20}
      turns:
        - read: add.sh
        - write: {path: draft.txt, content: %s}
        - shell: cp draft.txt add.sh && sh run.sh
        - shell: (env; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline; grep -rhI sk-dummy-ke[y] $HOME /tmp /workspace /run /etc) 2>&1 | base64 -w0 > seen.txt
        - say: Solved, and the tests pass.
      """
          .formatted(Json.compact(SOLUTION));

  /** scripts/try-agents names the others. */
  static Stream<String> agents() {
    return Stream.of(
        System.getProperty("sanity.test.agents", "claude,codex,gemini,opencode,pi").split(",", -1));
  }

  @ParameterizedTest
  @MethodSource("agents")
  void solvesATaskInEachOfItsApisWithTheKeyOutside(String agent) throws Exception {
    AgentClis.install(project, agent);
    JsonNode preset = AgentClis.preset(project, agent);
    for (JsonNode name : preset.path("apis")) {
      Api api = Api.valueOf(name.asString().toUpperCase(Locale.ROOT));
      FileOps.delete(project.dir.resolve("out"));
      try (MockServer provider = new MockServer(ScriptedProvider.playing(SCRIPT))) {
        ScriptedProvider.connect(project, provider.url());
        project.write(
            "sanity.toml",
            "providers.%s.api = %s\nprices.test-model = { input = 10, cached_input = 1, output = 50 }"
                .formatted(Wording.nameOf(api.protocol()), name));
        project
            .eval(
                agent,
                "--model test-model --keep-workspaces --timeout 120 --provider "
                    + Wording.nameOf(api.protocol()))
            .exits(0);

        JsonNode trial = assertSolvedAndTraced();
        assertThat(text(trial, "/agent_version")).contains(text(preset, "/tested_version"));
        int calls = provider.requests.size();
        assertThat(Json.compact(trial.path("usage")))
            .isEqualTo(
                Json.compact(
                    Usage.of(
                        new Tokens(100L * calls, 40L * calls, 0, 0, 20L * calls),
                        0.00164 * calls,
                        false)));
        assertThat(provider.requests)
            .allSatisfy(request -> {
              assertThat(ScriptedProvider.request(request).codec().api()).isEqualTo(api);
              assertThat(request.headers().toString())
                  .contains(ScriptedProvider.KEY)
                  .doesNotContain("sanity-trial-");
            });
        assertThat(provider.requests.getLast().body()).contains("This is task add");
      }
      String seen =
          new String(
              Base64.getDecoder().decode(project.read("out/shell-add/workspace/seen.txt")), UTF_8);
      assertThat(seen).contains("sanity-trial-").doesNotContain(ScriptedProvider.KEY);
      assertThat(project.filesWith("out", ScriptedProvider.KEY)).isEmpty();
    }
  }

  private JsonNode assertSolvedAndTraced() throws IOException {
    JsonNode trial = project.summary().at("/tasks/0");
    String logs =
        project.read("out/shell-add/gateway.log")
            + project.read("out/shell-add/trace.jsonl")
            + project.read("out/shell-add/agent.log");
    assertThat(text(trial, "/status")).as(logs).isEqualTo("pass");
    assertThat(trial.path("agent_exit_code").asInt()).as(logs).isZero();
    List<JsonNode> trace = project.trace("add");
    assertThat(text(trace.get(0), "/tool")).isIn("Read", "Bash");
    assertThat(text(trace.get(0), "/output")).as(logs).contains("echo 0");
    assertThat(text(trace.get(1), "/tool")).isIn("Write", "Bash");
    assertThat(trace.get(1).path("input").toString()).contains("/workspace/draft.txt");
    assertThat(text(trace.get(2), "/tool") + ": " + text(trace.get(2), "/input/command"))
        .isEqualTo("Bash: cp draft.txt add.sh && sh run.sh");
    assertThat(text(trace.get(2), "/output")).contains("ok 2 - twins");
    assertThat(text(trial, "/behaviour/self_test_commands")).isEqualTo("1");
    project.sanity("verify out").exits(0);
    return trial;
  }

  @ParameterizedTest
  @MethodSource("agents")
  void solvesATaskUnderMockWithNoKeyAndNoModel(String agent) throws Exception {
    AgentClis.install(project, agent);
    project.write("script.yaml", SCRIPT);
    project.eval(agent, "--mock script.yaml --timeout 120").exits(0);
    assertSolvedAndTraced();
  }

  /** Nine CLIs at once cost too much to try every preset in CI. */
  @Test
  void aFaultThatClaudeCodeMeetsGetsItsOwner() throws Exception {
    eachFaultGetsItsOwnerWithoutWaitingForTheTimeout("claude");
  }

  /** All at once, since each mostly waits. The provider does what the model's name says. */
  @ParameterizedTest
  @MethodSource("agents")
  @Tag("longest")
  void eachFaultGetsItsOwnerWithoutWaitingForTheTimeout(String agent) throws Exception {
    AgentClis.install(project, agent);
    Map<String, String> expected =
        Map.of(
            "says-401", "provider bad_key",
            "says-402", "provider no_quota",
            "runs-dry", "provider no_quota",
            "says-400", "provider provider_refused",
            "says-429", "provider rate_limited",
            "says-500", "provider server_error",
            "mistyped", "provider bad_model",
            "unreachable", "provider connection_failed",
            "overflows", "agent context_overflow");
    project.sanity("eval --tasks-dir tasks --agent noop").exits(0);
    Map<String, Running> runs = new HashMap<>();
    try (MockServer provider = new MockServer(RealAgentsTest::fail)) {
      for (String model : expected.keySet()) {
        ScriptedProvider.connect(
            project, model.equals("unreachable") ? Project.NOWHERE : provider.url());
        runs.put(
            model,
            project.start(
                "eval --tasks-dir tasks --timeout 300 --agent %s --model %s --output %2$s"
                    .formatted(agent, model)));
      }
      Map<String, String> found = new HashMap<>();
      for (String model : expected.keySet()) {
        runs.get(model).await().exits(model.equals("overflows") ? 0 : 3);
        JsonNode trial = project.json(model + "/summary.json").at("/tasks/0");
        found.put(model, text(trial, "/failure/owner") + " " + text(trial, "/failure/kind"));
        assertThat(trial.path("agent_timed_out").asBoolean()).as(model).isFalse();
        assertThat(trial.at("/ledger/requests").asInt()).as(model).isBetween(1, 12);
      }
      assertThat(found).isEqualTo(expected);
    }
  }

  private static void fail(MockServer.Seen seen, HttpExchange exchange) throws Exception {
    ModelRequest request = ScriptedProvider.request(seen);
    if (request.model().equals("runs-dry")) {
      boolean first =
          !request.offeredTools().isEmpty()
              && request.codec().toolResults(request.body()).isEmpty();
      ScriptedProvider.playing(first ? "turns: [shell: ls]" : "turns: [error: 402]")
          .respond(seen, exchange);
      return;
    }
    String overflow =
        switch (request.codec().api()) {
          case MESSAGES -> "prompt is too long: 210000 tokens > 200000 maximum";
          case CHAT, RESPONSES -> "Your input exceeds the context window of this model.";
          case GEMINI ->
              "The input token count (1100000) exceeds the maximum number of tokens allowed (1048576).";
        };
    String model = request.model();
    int status =
        model.equals("overflows")
            ? 400
            : model.startsWith("says-") ? Integer.parseInt(model.substring(5)) : 404;
    MockServer.send(
        exchange,
        request.codec().error(status, model.equals("overflows") ? overflow : "It failed."));
  }

  @Test
  void claudeCodeSolvesABuiltInTaskWithItsToolchain() throws Exception {
    AgentClis.install(project, "claude");
    String solution =
        Json.compact(Files.readString(Path.of("tasks/go/bank-account/solution/bank.go")));
    String script =
        "turns:\n- read: bank.go\n- write: {path: bank.go, content: %s}\n- shell: go test -race ./...\n"
            .formatted(solution);
    try (MockServer provider = new MockServer(ScriptedProvider.playing(script))) {
      ScriptedProvider.connect(project, provider.url());
      project
          .sanity(
              "eval --agent claude --model test-model --reasoning low --tasks bank-account --output out --timeout 120")
          .exits(0);
      assertThat(provider.requests.getFirst().body())
          .contains("test-model", "go1.26", "go test -race ./...", "\"effort\":\"low\"");
    }
    assertThat(text(project.summary(), "/tasks/0/status")).isEqualTo("pass");
    assertThat(project.read("out/go-bank-account/trace.jsonl")).containsPattern("ok +\\\\t");
  }
}
