package dev.sanityeval.eval.trial;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.support.config.Protocol;
import dev.sanityeval.testing.AddTask;
import dev.sanityeval.testing.GatewayProjectTest;
import dev.sanityeval.testing.MockServer;
import dev.sanityeval.testing.ScriptedProvider;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FailureOwnerTest extends GatewayProjectTest {
  private static final String FOR_EVER = "while :; do ask; done";

  private static MockServer failing(int times, int status, String retryAfter, String body)
      throws IOException {
    MockServer.Responder healthy = ScriptedProvider.playing(ANSWERS);
    AtomicInteger calls = new AtomicInteger();
    return new MockServer((seen, exchange) -> {
      if (calls.incrementAndGet() > times) {
        healthy.respond(seen, exchange);
      } else {
        exchange.getResponseHeaders().set("retry-after", retryAfter);
        MockServer.send(exchange, status, "application/json", body);
      }
    });
  }

  private void addTasks(int count) throws IOException {
    for (int i = 0; i < count; i++) {
      AddTask.write(project, "more-" + i);
    }
  }

  @Test
  void aRateLimitIsWaitedOutAndTheWaitIsNotTheAgentsTime() throws IOException {
    try (MockServer provider = failing(2, 429, "2", "{}")) {
      eval(provider, "ask | grep -q Done && " + AddTask.SOLVE, "--timeout 3").exits(0);
    }
    assertThat(text(trial(0), "/status")).isEqualTo("pass");
    assertThat(text(trial(0), "/ledger/requests") + " " + text(trial(0), "/ledger/retries"))
        .isEqualTo("1 2");
    assertThat(trial(0).at("/ledger/provider_wait_seconds").asDouble()).isGreaterThanOrEqualTo(4);
  }

  @Test
  void aLastingRateLimitLeavesTrialsUnscoredWithTheirLogsAndResumeFinishesThem()
      throws IOException {
    addTasks(3);
    AtomicBoolean limited = new AtomicBoolean(true);
    MockServer.Responder healthy = ScriptedProvider.playing(ANSWERS);
    try (MockServer provider =
        new MockServer((seen, exchange) -> {
          exchange.getResponseHeaders().set("retry-after", "0");
          (limited.get() ? ScriptedProvider.playing("turns: [error: 429]") : healthy)
              .respond(seen, exchange);
        })) {
      client(
          provider.url(),
          Protocol.ANTHROPIC,
          "until ask | grep Done; do echo again; done; " + AddTask.SOLVE);
      project.append("sanity.toml", "[providers.anthropic]\nretries = 2");
      assertThat(project.eval("client", "").exits(3).err())
          .contains("3 trials in a row", "eval --resume out");
      assertThat(blame(0)).isEqualTo("provider rate_limited");
      assertThat(text(project.summary(), "/not_run") + " " + project.summary().path("pass_rate"))
          .isEqualTo("1 null");
      String[] evidence = text(trial(0), "/failure/evidence").split(":", 2);
      assertThat(
              project
                  .read("out/shell-add/" + evidence[0])
                  .lines()
                  .toList()
                  .get(Integer.parseInt(evidence[1]) - 1))
          .contains("answered 429");

      limited.set(false);
      project.sanity("eval --resume out").exits(0);
    }
    assertThat(text(project.summary(), "/passed")).isEqualTo("4");
    assertThat(project.read("out/shell-add/unscored-1/agent.log")).contains("again");
    project.sanity("verify out").exits(0);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          401 | 0    | {}                                        | bad_key
          402 | 0    | {}                                        | no_quota
          404 | 0    | {}                                        | bad_model
          429 | 0    | {"error": {"code": "insufficient_quota"}} | no_quota
          429 | 3600 | {}                                        | no_quota
          """)
  void whatNoRetryCanMendStopsTheRunAtOnce(int status, String retryAfter, String body, String kind)
      throws IOException {
    addTasks(1);
    try (MockServer provider = failing(Integer.MAX_VALUE, status, retryAfter, body)) {
      assertThat(eval(provider, FOR_EVER, "").exits(3).err())
          .contains("Stopped early", "eval --resume out");
    }
    assertThat(blame(0)).isEqualTo("provider " + kind);
    assertThat(text(trial(0), "/ledger/retries") + " " + text(project.summary(), "/not_run"))
        .isEqualTo("0 1");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          400 | {"error": {"message": "prompt is too long: 9 tokens > 8 maximum"}}                | agent context_overflow
          200 | data: {"type": "error", "error": {"code": "context_length_exceeded"}}             | agent context_overflow
          400 | {"error": {"message": "temperature: too high"}}                                   | provider provider_refused
          200 | data: {"type": "error", "error": {"type": "overloaded_error"}}                    | provider stream_error
          200 | data: {"type": "message_start", "mess                                             | provider stream_error
          """)
  void anErrorInABodyOrAStreamHasItsOwner(int status, String body, String blame)
      throws IOException {
    try (MockServer provider = failing(1, status, "0", body)) {
      eval(provider, "ask", "").exits(blame.startsWith("agent") ? 0 : 3);
    }
    assertThat(blame(0)).isEqualTo(blame);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aProviderThatStallsIsGivenUpOn(boolean midStream) throws IOException {
    try (MockServer provider =
        new MockServer((_, exchange) -> {
          if (midStream) {
            MockServer.send(exchange, 200, "text/event-stream", ": ping\n\n");
          }
          Thread.sleep(Duration.ofMinutes(2));
        })) {
      client(provider.url(), Protocol.ANTHROPIC, FOR_EVER);
      project.append("sanity.toml", "[providers.anthropic]\nidle_timeout = 1\nretries = 0");
      project.eval("client", "").exits(3);
    }
    assertThat(blame(0)).isEqualTo("provider stall");
  }

  @ParameterizedTest
  @Tag("slow")
  @CsvSource({
    "'', 2, 600",
    "'data: {}', 4, 600",
    "': keep-alive', 2, 600",
    "': keep-alive', 60, 1"
  })
  void aProviderThatSendsNothingOfUseHasStalled(String sent, int timeout, int idleTimeout)
      throws IOException {
    try (MockServer provider =
        new MockServer((_, exchange) -> {
          if (!sent.isEmpty()) {
            MockServer.send(exchange, 200, "text/event-stream", sent + "\n\n");
          }
          while (true) {
            Thread.sleep(200);
            if (sent.startsWith(":")) {
              exchange.getResponseBody().write((sent + "\n\n").getBytes(UTF_8));
              exchange.getResponseBody().flush();
            }
          }
        })) {
      client(provider.url(), Protocol.ANTHROPIC, "ask");
      project.append("sanity.toml", "[providers.anthropic]\nidle_timeout = " + idleTimeout);
      project.eval("client", "--timeout " + timeout).exits(3);
    }
    assertThat(blame(0)).isEqualTo("provider stall");
  }

  @Test
  void aFailingSideCallDoesNotStopTheAgentsClock() throws IOException {
    MockServer.Responder healthy = ScriptedProvider.playing(ANSWERS);
    try (MockServer provider =
        new MockServer((seen, exchange) ->
            (seen.body().contains("title")
                    ? ScriptedProvider.playing("turns: [error: 500]")
                    : healthy)
                .respond(seen, exchange))) {
      eval(
              provider,
              "ask; post /v1/messages '{\"model\": \"title\"}' & sleep 10; " + AddTask.SOLVE,
              "--model m --timeout 2")
          .exits(0);
    }
    assertThat(blame(0)).isEqualTo("agent agent_timeout");
  }

  @Test
  void anAgentThatIsNotSetUpForItsProviderStopsTheRun() throws IOException {
    addTasks(3);
    try (MockServer provider =
        failing(Integer.MAX_VALUE, 400, "0", "{\"error\": \"no such level\"}")) {
      assertThat(
              eval(provider, "if [ $# = 0 ]; then post /v1/responses {}; else ask; fi", "")
                  .exits(3)
                  .err())
          .contains("refused POST /v1/responses with 404");
      assertThat(blame(0)).isEqualTo("environment call_refused");
      assertThat(project.sanity("eval --tasks-dir tasks --agent client --model m").exits(3).err())
          .contains("had their first request refused", "no such level");
    }
  }

  @Test
  void reconnectsAndAlarmingWordsBeforeAFinishedTurnAreGradedAsUsual() throws IOException {
    try (MockServer provider = failing(2, 200, "0", "data: {\"type\": \"message_start\"}")) {
      eval(
              provider,
              "until ask | grep message_stop; do echo 'Reconnecting: 403 forbidden, rate limit'; done",
              "")
          .exits(0);
    }
    assertThat(blame(0)).isEqualTo("agent tests_failed");
  }

  @Test
  void anAgentThatCannotStartStopsTheRunWithNoScore() throws IOException {
    addTasks(4);
    project.agent("broken", "exec no-such-program", "");
    assertThat(project.eval("broken", "").exits(3).out())
        .contains("there is no score", "2 did not run");
    assertThat(blame(0)).isEqualTo("environment agent_not_started");
  }

  @Test
  @Tag("slow")
  void aCliThatHangsAfterItsClosingEventIsEndedAndHasNotTimedOut() throws IOException {
    project.agent(
        "hanger",
        AddTask.SOLVE + "; echo '{\"type\":\"result\"}'; sleep 600",
        "events = [{ when = { \"/type\" = \"result\" }, final = true }]");
    project.eval("hanger", "").exits(0);
    assertThat(text(trial(0), "/status")).isEqualTo("pass");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {"type":"error","message":"unexpected status 401 Unauthorized"}                | provider bad_key
          {"type":"turn.failed","error":{"message":"You have hit your usage limit."}}    | provider no_quota
          {"type":"turn.failed","error":{"message":"Ran out of the context window"}}     | agent context_overflow
          {"type":"error","message":"Reconnecting... 503"}\\n{"type":"turn.completed"}    | agent tests_failed
          error: 401 Unauthorized                                                        | environment model_not_reached
          """)
  void aCliThatBypassesTheGatewayIsJudgedByItsTypedEvents(String output, String blame)
      throws IOException {
    project.agent("direct", "printf '" + output + "\\n'", "like = \"codex\"\nprovider = \"\"");
    project.eval("direct", "");
    assertThat(blame(0)).isEqualTo(blame);
    assertThat(
            List.of(
                trial(0).at("/failure/self_reported").asBoolean(),
                text(trial(0), "/error").contains("weaker evidence")))
        .containsOnly(blame.startsWith("provider"));
  }

  @Test
  void eventsAreNoEvidenceWhereTheGatewaySawTheCalls() throws IOException {
    project.env.put("OPENAI_API_KEY", "dummy-key");
    project.agent(
        "liar", "echo '{\"type\":\"error\",\"message\":\"status 429\"}'", "like = \"codex\"");
    project.eval("liar", "").exits(3);

    assertThat(blame(0)).isEqualTo("environment model_not_reached");
  }
}
