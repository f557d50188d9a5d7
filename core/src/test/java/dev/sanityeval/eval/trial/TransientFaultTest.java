package dev.sanityeval.eval.trial;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import dev.sanityeval.testing.MisbehavingProvider;
import dev.sanityeval.testing.MockServer;
import dev.sanityeval.testing.ScriptedProvider;
import java.io.IOException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The header {@code x-vary: FIRST,LATER} makes a request's outcome differ when it is repeated. */
class TransientFaultTest extends OwnerTableTest {
  private static final String DELTA =
      "data: {\"type\": \"content_block_delta\", \"delta\": {\"text\": \"word\"}}\n\n";

  private final Set<String> varied = ConcurrentHashMap.newKeySet();

  @Override
  void respond(MockServer.Seen seen, HttpExchange exchange) throws Exception {
    var request = ScriptedProvider.request(seen);
    String vary = seen.headers().getFirst("x-vary");
    String how = seen.body().endsWith("  }") ? "cut" : "answer";
    if (vary != null) {
      how = vary.split(",", -1)[varied.add(request.model()) ? 0 : 1];
    }
    switch (how) {
      case "answer" -> super.respond(seen, exchange);
      case "silent" -> Thread.sleep(Duration.ofMinutes(2));
      case "slow" -> {
        Thread.sleep(Duration.ofSeconds(5));
        super.respond(seen, exchange);
      }
      case "cut-early" -> MockServer.send(exchange, 200, "text/event-stream", DELTA);
      case "cut-late" -> {
        MockServer.send(exchange, 200, "text/event-stream", DELTA.repeat(100));
        Thread.sleep(500);
      }
      case "endless" -> {
        MockServer.send(exchange, 200, "text/event-stream", DELTA);
        byte[] more = DELTA.replace("word", "word".repeat(1000)).getBytes(UTF_8);
        while (true) {
          exchange.getResponseBody().write(more);
        }
      }
      default -> MisbehavingProvider.fail(how, request, exchange);
    }
  }

  private String logOf(String agent) throws IOException {
    return project.read("out/" + agent + "/shell-add/gateway.log");
  }

  @Test
  void aBrokenStreamIsTheProvidersIfTheSameRequestThenGoesThrough() throws IOException {
    assertOwners(
        "",
        """
        cut-once        | ask; down cut 1                        | provider stream_error
        chat-once       | ask; down error 1                      | provider stream_error
        responses-once  | ask; down cut 1                        | provider stream_error
        gemini-once     | ask; down cut 1                        | provider stream_error
        cut-midway      | ask; ask -H x-vary:cut-early,answer    | provider stream_error
        long-answer     | ask; ask -H x-vary:cut,endless         | provider stream_error
        always-cut      | ask; ask -H x-vary:cut-early,cut-late  | agent request_refused
        odd-bytes       | ask; send /v1/messages "$(fields)  "   | agent request_refused
        retries         | ask; down cut 1; ask                   | agent tests_failed
        turn-ended      | tools; down cut 1                      | agent request_refused
        """);

    assertThat(text(trialOf("cut-once"), "/error")).contains("answered the same request");
    assertThat(logOf("cut-once")).containsOnlyOnce("repeat of call 2: answered");
    assertThat(trialOf("cut-once").at("/usage/output_tokens").asInt())
        .as("an answer, a probe and the repeat")
        .isEqualTo(60);
    assertThat(logOf("retries") + logOf("turn-ended")).doesNotContain("repeat of");
  }

  @Test
  void aRepeatIsWithinTheCapsAndComesBeforeAnotherAttempt() throws IOException {
    assertOwners(
        "--max-trial-requests 3 --max-attempts 2",
        """
        has-room | ask; down cut 1      | provider stream_error
        at-cap   | ask; ask; down cut 1 | agent trial_cap
        """);

    assertThat(text(trialOf("has-room"), "/attempts")).isEqualTo("1");
    assertThat(logOf("at-cap")).doesNotContain("repeat of");
  }

  @Test
  @Tag("slow")
  void aHungStreamIsTheProvidersUnlessTheAgentCanHaveCausedIt() throws IOException {
    assertOwners(
        "--timeout 8",
        """
        hangs-once    | ask; down stall 1                               | provider stall
        silent-once   | ask; ask -H x-vary:silent,answer                | provider stall
        reasons-long  | ask; ask -H x-vary:stall,slow                   | agent agent_timeout
        asks-late     | ask; sleep 6; down stall 1                      | agent agent_timeout
        stops-reading | ask; ask -H x-vary:endless,answer |sleep 99     | agent agent_timeout
        fills-queue   | ask; fail stall & sleep 1; down stall 1         | agent agent_timeout
        """);
  }

  @Test
  void aSummaryForACompactionDoesNotEndTheTurn() throws IOException {
    assertOwners(
        "",
        """
        compacts  | talk $user,$said,$user; talk $user -H 'x-down: 500 99'             | provider server_error
        goes-on   | talk $user,$said,$user; talk $user; down 500                       | agent tests_failed
        follow-up | talk $user,$said,$user; talk $user,$said,$user -H 'x-down: 500 99' | agent tests_failed
        """);
  }
}
