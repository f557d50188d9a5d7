package dev.sanityeval.gateway.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.support.config.Protocol;
import dev.sanityeval.testing.AddTask;
import dev.sanityeval.testing.GatewayProjectTest;
import dev.sanityeval.testing.MockServer;
import dev.sanityeval.testing.ScriptedProvider;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CapsTest extends GatewayProjectTest {
  @Test
  void aTrialsCapIsTheAgentsFailureAndTheRunGoesOn() throws IOException {
    AddTask.write(project, "other");
    try (MockServer provider = new MockServer(ScriptedProvider.playing(ANSWERS))) {
      eval(
              provider,
              "grep -q other README.md && " + AddTask.SOLVE + "; while :; do ask; done",
              "--max-trial-cost 0.004")
          .exits(0);
      assertThat(provider.requests).hasSize(6);
    }
    assertThat(blame(0)).isEqualTo("agent trial_cap");
    assertThat(text(trial(1), "/status")).isEqualTo("pass");
  }

  @ParameterizedTest
  @Tag("slow")
  @ValueSource(strings = {"cost 0.004", "tokens 300", "requests 3"})
  void theRunsCapStopsItAndPrintsTheCommandThatResumesIt(String cap) throws IOException {
    AddTask.write(project, "other");
    AddTask.write(project, "third");
    try (MockServer provider = new MockServer(ScriptedProvider.playing(ANSWERS))) {
      String said =
          eval(provider, "ask -f && ask -f && " + AddTask.SOLVE, "--max-" + cap).exits(3).err();
      assertThat(
              text(trial(0), "/status")
                  + ", "
                  + blame(1)
                  + ", "
                  + text(project.summary(), "/not_run"))
          .isEqualTo("pass, environment run_cap, 1");

      project.sanity("eval --resume out").exits(3);
      assertThat(provider.requests).hasSize(3);

      said = project.sanity(said.substring(said.indexOf("eval --resume")).strip()).err();
      if (said.contains("eval --resume")) {
        project.sanity(said.substring(said.indexOf("eval --resume")).strip()).exits(0);
      }
      assertThat(project.summary().at("/usage/output_tokens").asInt())
          .isEqualTo(20 * provider.requests.size());
    }
    assertThat(text(project.summary(), "/passed")).isEqualTo("3");
  }

  @Test
  void theLedgerNamesTheModelsThatAnsweredAndAnUnknownCostIsNull() throws IOException {
    MockServer.Responder model = ScriptedProvider.playing(ANSWERS);
    try (MockServer provider =
        new MockServer((seen, exchange) ->
            model.respond(
                new MockServer.Seen(
                    seen.uri(),
                    seen.headers(),
                    seen.body().replace("alias", "claude-sonnet-4-5-20250929")),
                exchange))) {
      eval(
              provider,
              "for m in alias alias homemade; do post /v1/messages \"{\\\"model\\\": \\\"$m\\\"}\"; done",
              "")
          .exits(0);
    }
    assertThat(
            project
                .summary()
                .path("models")
                .valueStream()
                .map(use ->
                    text(use, "/model")
                        + " "
                        + use.at("/requests")
                        + " "
                        + use.at("/usage/cost_usd").asString("unknown")))
        .containsExactly("claude-sonnet-4-5-20250929 2 9.84E-4", "homemade 1 unknown");
    assertThat(project.summary().at("/usage/cost_usd").isNull()).isTrue();
    assertThat(project.summary().at("/usage/known_cost_usd").asDouble()).isEqualTo(9.84e-4);
    assertThat(project.sanity("show out").out()).contains("60 out, at least $0.00098");
  }

  @Test
  void aRelayThatAnswersWithAnotherModelHasNoPriceAndStopsACostCap() throws IOException {
    String answer =
        "{\"type\": \"message\", \"model\": \"glm-5.2\", \"usage\": {\"input_tokens\": 9}}";
    try (MockServer relay =
        new MockServer(
            (_, exchange) -> MockServer.send(exchange, 200, "application/json", answer))) {
      String ask = "post /v1/messages '{\"model\": \"claude-opus-5-5\"}'; ";
      assertThat(eval(relay, ask.repeat(2), "--max-cost 1").exits(3).err())
          .contains("\"glm-5.2\" has no price");
      assertThat(relay.requests).hasSize(1);
    }
    assertThat(blame(0)).isEqualTo("environment uncountable");
    assertThat(project.summary().at("/usage/cost_usd").isNull()).isTrue();
    assertThat(text(project.summary(), "/models/0/model")).isEqualTo("glm-5.2");
  }

  @Test
  void oneProvidersUnpricedAnswerDoesNotStopAnAgentOfAnother() throws IOException {
    String answer =
        "{\"type\": \"message\", \"model\": \"glm-5.2\", \"usage\": {\"input_tokens\": 9}}";
    try (MockServer provider = new MockServer(ScriptedProvider.playing(ANSWERS));
        MockServer relay =
            new MockServer(
                (_, exchange) -> MockServer.send(exchange, 200, "application/json", answer))) {
      String ask =
          "curl -sf $ANTHROPIC_BASE_URL/v1/messages -H \"x-api-key: $ANTHROPIC_API_KEY\""
              + " -d '{\"model\": \"claude-opus-5-5\"}' && ";
      ScriptedProvider.connect(project, provider.url());
      project.append(
          "sanity.toml",
          "[providers.relay]\nprotocol = \"anthropic\"\nbase_url = \"" + relay.url() + "\"\n");
      project.agent("relayed", ask + ask + AddTask.SOLVE, "provider = \"relay\"");
      project.agent("direct", ask + AddTask.SOLVE, "provider = \"anthropic\"");
      project.eval("relayed,direct", "--max-cost 1 --parallel 1").exits(3);
    }
    assertThat(text(project.json("out/relayed/summary.json"), "/tasks/0/failure/kind"))
        .isEqualTo("uncountable");
    assertThat(text(project.json("out/direct/summary.json"), "/passed")).isEqualTo("1");
  }

  @Test
  void aCallThatTheAgentLeavesWhileItWaitsIsNotSent() throws IOException {
    Path log = project.dir.resolve("out/shell-add/gateway.log");
    try (MockServer provider =
        new MockServer((_, exchange) -> {
          MockServer.send(exchange, 200, "text/event-stream", ": open\n\n");
          while (!Files.exists(log) || !Files.readString(log).contains("is not sent")) {
            Thread.sleep(20);
          }
        })) {
      String script =
          "ask > /tmp/first & until [ -s /tmp/first ]; do sleep 0.05; done; ask -m 1; wait; ";
      eval(provider, script + AddTask.SOLVE, "--max-cost 1 --timeout 20").exits(0);
      assertThat(provider.requests).hasSize(1);
    }
    assertThat(log("gateway")).contains("is not sent, since the agent left it");
    assertThat(text(trial(0), "/ledger/requests")).isEqualTo("1");
  }

  @Test
  void sixteenCallsAtOnceAreAdmittedOneAtATimeNearACap() throws IOException {
    MockServer.Responder model =
        ScriptedProvider.playing(
            "usage: {input_tokens: 100000, output_tokens: 0}\nturns: [say: Done.]");
    try (MockServer provider =
        new MockServer((seen, exchange) -> {
          Path log = project.dir.resolve("out/shell-add/gateway.log");
          // Answer only when all 16 calls have reached the gateway.
          while (!Files.exists(log) || Files.readAllLines(log).size() < 15) {
            Thread.sleep(20);
          }
          model.respond(seen, exchange);
        })) {
      eval(provider, "for i in $(seq 16); do ask & done; wait", "--max-cost 1").exits(3);
      assertThat(provider.requests).hasSize(1);
    }
    assertThat(project.summary().at("/usage/cost_usd").asDouble()).isEqualTo(1);
    assertThat(blame(0)).isEqualTo("environment run_cap");
  }

  @Test
  void callsFarFromACapStayParallel() throws IOException {
    MockServer.Responder model = ScriptedProvider.playing(ANSWERS);
    CountDownLatch arrived = new CountDownLatch(9);
    try (MockServer provider =
        new MockServer((seen, exchange) -> {
          boolean first = arrived.getCount() == 9;
          arrived.countDown();
          if (!first) {
            arrived.await();
          }
          model.respond(seen, exchange);
        })) {
      String script = "for i in $(seq 9); do ask & done; wait; " + AddTask.SOLVE;
      eval(provider, script, "--max-cost 1 --max-trial-tokens 9000").exits(0);
    }
    assertThat(text(trial(0), "/status")).isEqualTo("pass");
  }

  @Test
  void aCapThatCannotBeEnforcedIsRefusedBeforeAnythingIsSpent() throws IOException {
    try (MockServer provider = new MockServer(ScriptedProvider.playing(ANSWERS))) {
      assertThat(
              eval(
                      provider,
                      "post /v1/messages '{\"model\": \"homemade\"}'",
                      "--model homemade --max-cost 1")
                  .exits(2)
                  .err())
          .contains("[prices.\"homemade\"]");
      project.eval("client", "--max-cost 1").exits(3);
      assertThat(blame(0)).isEqualTo("environment uncountable");
      assertThat(provider.requests).isEmpty();
    }
    project.agent("direct", "", "");
    assertThat(
            project
                .sanity("eval --agent direct --max-requests 5 --max-trial-cost NaN")
                .exits(2)
                .err())
        .contains("no cap on cost", "--max-trial-cost: must be");
  }

  @Test
  void aCapIsNotPassedThroughARouterOrAnswersThatStateNoUsage() throws IOException {
    try (MockServer provider =
        new MockServer((_, exchange) ->
            MockServer.send(exchange, 200, "application/json", "{\"type\": \"message\"}"))) {
      eval(
              provider,
              "ask; post /v1/messages '{\"model\": \"homemade\", \"tools\": [{}]}'; while :; do ask; done",
              "--max-cost 1")
          .exits(3);
      assertThat(blame(0)).isEqualTo("environment uncountable");
      assertThat(log("gateway")).contains("\"homemade\" has no price");
      provider.requests.clear();
      assertThat(
              project.sanity("eval --tasks-dir tasks --agent client --max-tokens 9").exits(3).err())
          .contains("does not say what its answers use");
      assertThat(provider.requests).as("three calls and a probe").hasSize(4);
    }
  }

  @Test
  void underACapAChatStreamIsMadeToStateItsUsage() throws IOException {
    try (MockServer provider = new MockServer(ScriptedProvider.playing(ANSWERS))) {
      client(
          provider.url(),
          Protocol.OPENAI,
          "post /v1/chat/completions '{\"model\": \"m\", \"stream\": true}'");
      project.append("sanity.toml", "[harness]\nmax_trial_tokens = 1000");
      project.eval("client", "").exits(0);
      assertThat(provider.requests.getFirst().body()).contains("\"include_usage\":true");
    }
  }
}
