package dev.sanityeval.agent.nativeloop;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.sanityeval.gateway.llm.ApiCodec;
import dev.sanityeval.support.config.Api;
import dev.sanityeval.testing.AddTask;
import dev.sanityeval.testing.MockServer;
import dev.sanityeval.testing.NativeProjectTest;
import dev.sanityeval.testing.Project;
import dev.sanityeval.testing.ScriptedProvider;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** The native agent's loop: its limits, its attempts, its context, and whose fault a failure is. */
class NativeAgentTest extends NativeProjectTest {
  @Test
  void itSolvesATaskByAScriptWithNoModelAndNoKey() throws IOException {
    List<JsonNode> trace =
        play(
            "- read: add.sh\n- edit: {path: add.sh, old: '0', new: '$(($1 + $2))'}\n- shell: sh run.sh\n- say: It adds.",
            "");

    assertThat(trace).map(line -> text(line, "/tool")).containsExactly("Read", "Write", "Bash");
    assertThat(text(trial(0), "/status")).isEqualTo("pass");
    assertThat(text(trial(0), "/ledger/requests")).isEqualTo("4");
    assertThat(text(trial(0), "/behaviour/tool_calls")).isEqualTo("3");
    assertThat(log("agent")).contains("> Bash", "  ok 2 - twins").endsWith("It adds.\n");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "--timeout 9|--model: is missing",
        "--model gpt-5|not of the form PROVIDER/MODEL",
        "--model opnai/gpt-5|\"openai\"",
        "--model openai/|not of the form PROVIDER/MODEL",
        "--model google/a?b|cannot be a model's name",
        "--model openai/m --reasoning 1000|is not a reasoning level",
        "--model openai/m --max-cost 1|has no price",
        "--model openai/m --use-skills|Leave out --use-skills"
      })
  void aWrongChoiceIsRefusedBeforeAnythingRuns(String flags, String message) {
    ScriptedProvider.connect(project, Project.NOWHERE);

    assertThat(project.eval("native", flags).exits(2).err()).contains(message);
    assertThat(project.has("out")).isFalse();
  }

  @Test
  void aMissingKeyIsNamed() {
    assertThat(project.eval("native", "--model anthropic/m").err())
        .contains("Set ANTHROPIC_API_KEY");
    assertThat(project.has("out")).isFalse();
  }

  @Test
  void itEndsAtItsLimitOfTurnsAndIsGraded() throws IOException {
    assertThat(play("- shell: ls\n".repeat(3) + SOLVE, "--max-turns 2 --max-attempts 2"))
        .hasSize(2);

    assertThat(blame(0)).isEqualTo("agent trial_cap");
    assertThat(text(trial(0), "/attempts")).isEqualTo("1");
  }

  @Test
  void itEndsAtItsLimitOfCost() throws IOException {
    try (MockServer server =
        new MockServer(
            ScriptedProvider.playing(
                ANSWERS.replace("say: Done.", "shell: ls, shell: ls, shell: ls")))) {
      provider(server, Api.CHAT);
      project.append(
          "sanity.toml", "[prices]\nm = { input = 10, cached_input = 1, output = 50 }\n");
      project.eval("native", "--model own/m --max-trial-cost 0.002").exits(0);

      assertThat(server.requests).hasSize(2);
    }
    assertThat(blame(0)).isEqualTo("agent trial_cap");
    assertThat(trial(0).at("/usage/cost_usd").asDouble()).isCloseTo(0.00328, within(1e-9));
  }

  @Test
  void whatItHasDoneWhenItsTimeIsUpCounts() throws IOException {
    List<JsonNode> trace =
        play(SOLVE + "- shell: echo begun; sleep 100\n- shell: rm add.sh", "--timeout 1");

    assertThat(text(trial(0), "/status")).isEqualTo("partial_pass");
    assertThat(trace).hasSize(2);
  }

  @Test
  void aSecondAttemptIsANewConversationWithThePublicTestsErrors() throws IOException {
    try (MockServer server =
        new MockServer(ScriptedProvider.playing("turns:\n- say: Too hard.\n" + SOLVE))) {
      provider(server, Api.MESSAGES);
      project.eval("native", "--model own/m --max-attempts 3").exits(0);

      assertThat(body(server, 1).path("messages")).hasSize(1);
      assertThat(server.requests.get(1).body())
          .contains("attempt 2 of at most 3", "not ok 1 - small")
          .doesNotContain("negative");
    }
    assertThat(text(trial(0), "/status") + text(trial(0), "/attempts")).isEqualTo("pass2");
  }

  @Test
  void aPassingErrorIsTriedAgainAndALastingOneIsTheProviders() throws IOException {
    project.write("script.yaml", "turns: [error: 429, shell: ls, error: 401]");
    project.eval("native", "--mock script.yaml --max-attempts 2").exits(3);

    assertThat(blame(0)).isEqualTo("provider bad_key");
    assertThat(text(trial(0), "/ledger/retries") + text(trial(0), "/attempts")).isEqualTo("11");
  }

  @Test
  void anAnswerThatBreaksOffIsAskedForAgainAndNoneOfItRuns() throws IOException {
    MockServer.Responder script = ScriptedProvider.playing("turns:\n" + SOLVE);
    AtomicBoolean broken = new AtomicBoolean();
    String half =
        "data: {\"type\":\"content_block_start\",\"index\":0,\"content_block\":{\"type\":\"tool_use\",\"id\":\"a\",\"name\":\"Bash\",\"input\":{\"command\":\"rm run.sh\"}}}\n\n";
    try (MockServer server =
        new MockServer((seen, exchange) -> {
          if (broken.getAndSet(true)) {
            script.respond(seen, exchange);
          } else {
            MockServer.send(exchange, 200, "text/event-stream", half);
          }
        })) {
      provider(server, Api.MESSAGES);
      project.eval("native", "--model own/m").exits(0);
    }
    assertThat(text(trial(0), "/status")).isEqualTo("pass");
    assertThat(text(trial(0), "/ledger/retries")).isEqualTo("1");
    assertThat(project.trace("add")).hasSize(1);
  }

  /** A server whose window holds this many bytes of a request. */
  private static MockServer narrow(int bytes, String turns) throws IOException {
    MockServer.Responder script = ScriptedProvider.playing("turns:\n" + turns);
    return new MockServer((seen, exchange) -> {
      if (seen.body().length() > bytes) {
        MockServer.send(
            exchange,
            ApiCodec.of(Api.CHAT).error(400, "the request exceeds the available context size"));
      } else {
        script.respond(seen, exchange);
      }
    });
  }

  private static String longSteps(int count) {
    return IntStream.rangeClosed(1, count)
        .mapToObj(step -> "- shell: echo step-" + step + "; seq 1000\n")
        .collect(joining());
  }

  @Test
  void itLearnsThatTheWindowIsSmallerAndGoesOnFromARecordOfItsWork() throws IOException {
    try (MockServer server = narrow(24_000, longSteps(10) + SOLVE)) {
      provider(server, Api.CHAT);
      project.eval("native", "--model own/m").exits(0);

      assertThat(server.requests)
          .filteredOn(seen -> seen.body().length() > 24_000)
          .hasSizeBetween(1, 2);
      assertThat(server.requests.getLast().body())
          .contains("This is task add", "<earlier-work", "step-10");
    }
    assertThat(text(trial(0), "/status")).isEqualTo("pass");
  }

  @Test
  void toldItsWindowItNeverPassesIt() throws IOException {
    // 8,000 tokens of three bytes, and JSON's escapes.
    try (MockServer server = narrow(28_000, longSteps(14) + SOLVE)) {
      provider(server, Api.CHAT);
      project.append(
          "sanity.toml",
          "[agents.native]\nmodel = \"own/m\"\ncontext_window = 8000\nmax_output_tokens = 1000\n");
      project.eval("native", "").exits(0);

      assertThat(server.requests).hasSize(16);
      assertThat(text(body(server, 0), "/max_tokens")).isEqualTo("1000");
    }
    assertThat(log("agent")).contains("shortened to fit");
    assertThat(text(trial(0), "/status")).isEqualTo("pass");
  }

  @Test
  void aMistypedSettingIsAnErrorAndAProgramOfTheSameNameStaysTheUsers() throws IOException {
    project.write("sanity.toml", "[agents.native]\ncontext_windw = 8000\n");
    assertThat(project.eval("native", "").exits(2).err())
        .contains("sanity.toml:2", "context_window");

    project.write("sanity.toml", "");
    project.agent("native", AddTask.SOLVE, "");
    project.eval("native", "").exits(0);
    assertThat(text(trial(0), "/status")).isEqualTo("pass");
  }

  @Test
  void aTaskThatCannotFitAtAllIsTheAgentsFailure() throws IOException {
    try (MockServer server = narrow(100, SOLVE)) {
      provider(server, Api.CHAT);
      project.eval("native", "--model own/m").exits(0);

      assertThat(server.requests).hasSize(1);
    }
    assertThat(blame(0)).isEqualTo("agent context_overflow");
  }

  @Test
  void aCommandThatTakesTooMuchMemoryEndsTheTrialAsTheAgentsFailure() throws IOException {
    project.append("sanity.toml", "[sandbox]\nmemory = \"64m\"\n");

    assertThat(
            play(
                "- shell: head -c 200m /dev/zero > /tmp/big; sleep 30\n" + SOLVE,
                "--max-attempts 2"))
        .hasSize(1);
    assertThat(blame(0)).isEqualTo("agent memory_limit");
  }

  @Tag("slow")
  @Test
  void aProviderThatNeverAnswersLeavesTheTrialUnscored() throws IOException {
    try (MockServer server = new MockServer((_, _) -> Thread.sleep(30_000))) {
      provider(server, Api.CHAT);
      project.eval("native", "--model own/m --timeout 2").exits(3);
      assertThat(server.requests).hasSize(1);
    }
    assertThat(blame(0)).isEqualTo("provider stall");
  }
}
