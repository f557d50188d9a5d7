package dev.sanityeval.gateway.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import dev.sanityeval.testing.AddTask;
import dev.sanityeval.testing.MockServer;
import dev.sanityeval.testing.Outcome;
import dev.sanityeval.testing.ProjectTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class GatewayTest extends ProjectTest {
  private static final String KEY = "sk-dummy-provider-key";
  private static final String SSE = "text/event-stream";
  private static final String START =
      """
      event: message_start
      data: {"type":"message_start","message":{"usage":{"input_tokens":60,"cache_read_input_tokens":30,"cache_creation_input_tokens":10,"output_tokens":1}}}

      """;
  private static final String END =
      """
      event: message_delta
      data: {"type":"message_delta","usage":{"output_tokens":25},"a_new_field":"é"}

      event: message_stop
      data: {"type":"message_stop"}

      """;

  /** Defines {@code ask MODEL [CURL-FLAG...]}. */
  private static final String ASK =
      """
      ask() {
        m=$1; shift
        curl -sN "$ANTHROPIC_BASE_URL/v1/messages?beta=true" -H "x-api-key: $ANTHROPIC_API_KEY" \
          -H 'anthropic-beta: feature' -d "{\\"model\\": \\"$m\\"}" "$@"
      }
      """;

  private Outcome evalThrough(String baseUrl, String script, String moreKeys) throws IOException {
    project.env.put("RELAY_KEY", KEY);
    project.append(
        "sanity.toml",
        "[providers.relay]\nprotocol = \"anthropic\"\nbase_url = \"%s\"\napi_key = \"${RELAY_KEY}\"\nretries = 0\n"
            .formatted(baseUrl));
    project.agent("client", ASK + script, "provider = \"relay\"\n" + moreKeys);
    return project.eval("client", "--timeout 30");
  }

  private static void succeed(HttpExchange exchange) throws IOException {
    MockServer.send(exchange, 200, SSE, START + END);
  }

  @Test
  void theTokenIsSwappedForTheKeyOutsideAndAllElsePassesUntouched() throws IOException {
    try (MockServer provider = new MockServer((_, exchange) -> succeed(exchange))) {
      // Encoded, so that redaction cannot hide a key that was inside.
      String script =
          "ask m -H 'authorization: x'; (env; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline) 2>&1 | base64 -w0 > seen.sh; [ $COPY = $ANTHROPIC_API_KEY ]";
      evalThrough(
              provider.url() + "/prefix/",
              script,
              "env = { COPY = \"${RELAY_KEY}\", PART = \"Bearer " + KEY + "\" }")
          .exits(0);
      MockServer.Seen request = provider.requests.getFirst();
      assertThat(request.uri()).isEqualTo("/prefix/v1/messages?beta=true");
      assertThat(request.body()).isEqualTo("{\"model\": \"m\"}");
      assertThat(request.headers().get("x-api-key")).containsExactly(KEY);
      assertThat(request.headers().get("authorization")).isNull();
      assertThat(request.headers().get("anthropic-beta")).containsExactly("feature");
    }
    assertThat(project.read("out/shell-add/agent.log")).isEqualTo(START + END);
    assertThat(
            new String(
                Base64.getDecoder().decode(project.read("out/shell-add/solution/seen.sh")), UTF_8))
        .contains("COPY=sanity-trial-")
        .doesNotContain(KEY);
    JsonNode trial = project.summary().at("/tasks/0");
    assertThat(trial.path("usage"))
        .hasToString(
            "{\"input_tokens\":100,\"cached_input_tokens\":30,\"output_tokens\":25,\"cost_usd\":null,\"known_cost_usd\":0.0,\"lower_bound\":false}");
    assertThat(text(trial, "/isolation/network")).isEqualTo("gateway");
    assertThat(trial.path("credentials_inside").asBoolean()).isFalse();
  }

  @Test
  void anEventReachesTheAgentBeforeTheNextIsSent() throws IOException {
    Path seen = project.write("shared/seen", "");
    project.write("sanity.toml", "[sandbox]\nshared_readwrite_dirs = [\"%s\"]\n".formatted(seen));
    try (MockServer provider =
        new MockServer((_, exchange) -> {
          MockServer.send(exchange, 200, SSE, START);
          while (Files.size(seen) == 0) {
            Thread.sleep(10);
          }
          exchange.getResponseBody().write(END.getBytes(UTF_8));
        })) {
      evalThrough(provider.url(), "ask m > " + seen, "").exits(0);
    }
    assertThat(project.read("shared/seen")).isEqualTo(START + END);
  }

  @Test
  void itIsTheOnlyNetworkAccessAndAcceptsOnlyThisTrialsTokenToModelEndpoints() throws IOException {
    AddTask.write(project, "other");
    Path tokens = project.write("shared/token", "none");
    project.write("sanity.toml", "[sandbox]\nshared_readwrite_dirs = [\"%s\"]\n".formatted(tokens));
    try (MockServer provider = new MockServer((_, exchange) -> succeed(exchange))) {
      String script =
          """
          status() { curl -s -o /dev/null -w '%%{http_code} ' --path-as-is -d '{}' "$@"; }
          status %1$s/v1/messages
          status $ANTHROPIC_BASE_URL/v1/messages -H "x-api-key: $(cat %2$s)"
          status $ANTHROPIC_BASE_URL/v1/files -H "x-api-key: $ANTHROPIC_API_KEY"
          status $ANTHROPIC_BASE_URL/v1/messages/../files -H "x-api-key: $ANTHROPIC_API_KEY"
          status --noproxy "" --proxy $ANTHROPIC_BASE_URL %1$s/download
          echo $ANTHROPIC_API_KEY | tee notes > %2$s
          """
              .formatted(provider.url(), tokens);
      evalThrough(provider.url(), script + AddTask.SOLVE, "").exits(0);
      assertThat(provider.requests).isEmpty();
    }
    assertThat(project.read("out/shell-other/agent.log")).isEqualTo("000 401 404 404 403 ");
  }

  @ParameterizedTest
  @CsvSource({"529, server_error", "200, stream_error"})
  void aProviderThatFailsTheLastCallLeavesTheTrialUnscored(int status, String kind)
      throws IOException {
    try (MockServer provider =
        new MockServer(
            (_, exchange) -> MockServer.send(exchange, status, SSE, START + "about " + KEY))) {
      evalThrough(provider.url(), "ask m | base64 -w0 > seen.sh", "").exits(3);
    }
    assertThat(
            text(project.summary(), "/tasks/0/failure/owner")
                + " "
                + text(project.summary(), "/tasks/0/failure/kind"))
        .isEqualTo("provider " + kind);
    assertThat(
            new String(
                Base64.getDecoder().decode(project.read("out/shell-add/solution/seen.sh")), UTF_8))
        .endsWith("about [redacted]");
  }

  @Test
  void aRefusedConnectionIsTheProvidersButAPassStands() throws IOException {
    AddTask.write(project, "other");
    evalThrough("http://127.0.0.1:1", "ask m; grep -q other README.md && " + AddTask.SOLVE, "")
        .exits(3);
    assertThat(text(project.summary(), "/tasks/0/failure/kind")).isEqualTo("connection_failed");
    assertThat(text(project.summary(), "/tasks/1/status")).isEqualTo("pass");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ask m; ask no-such-model",
        "ask m; ask m -H x-test:$(printf %09950d 0)",
        "ask m; ask m -H 'x-test: hang' --max-time 0.5"
      })
  void anAgentCannotPutItsFailureOnTheProvider(String script) throws IOException {
    try (MockServer provider =
        new MockServer((request, exchange) -> {
          String asked =
              request.body().contains("no-such") ? "404" : request.headers().getFirst("x-test");
          switch (asked) {
            case null -> succeed(exchange);
            case "hang" -> {
              MockServer.send(exchange, 200, SSE, START);
              Thread.sleep(Duration.ofMinutes(1));
            }
            default -> MockServer.send(exchange, Integer.parseInt(asked), "application/json", "{}");
          }
        })) {
      evalThrough(provider.url(), script, "").exits(0);
    }
    assertThat(text(project.summary(), "/tasks/0/failure/owner")).isEqualTo("agent");
  }

  @Test
  void anAddressAndKeyInTheAgentsEnvAreUsedOutside() throws IOException {
    try (MockServer provider = new MockServer((_, exchange) -> succeed(exchange))) {
      String env =
          "env = { ANTHROPIC_BASE_URL = \"%s/v1\", ANTHROPIC_API_KEY = \"sk-written-out\" }"
              .formatted(provider.url());
      evalThrough("http://127.0.0.1:1", "ask m; echo $ANTHROPIC_API_KEY", env).exits(0);
      assertThat(provider.requests.getFirst().headers().get("x-api-key"))
          .containsExactly("sk-written-out");
      assertThat(provider.requests.getFirst().uri()).startsWith("/v1/messages");
    }
    assertThat(project.read("out/shell-add/agent.log")).contains("sanity-trial-");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "--no-sandbox"})
  void aScriptAnswersInPlaceOfAProviderAndNeedsNoKey(String flags) throws IOException {
    AddTask.write(project, "other");
    project.write("script.yaml", "turns:\n  - error: 429\n  - shell: ls\n  - say: Bye.\n");
    project.agent(
        "client", ASK + "for i in 1 2 3; do ask m; echo; done", "provider = \"anthropic\"");
    project.eval("client", "--mock script.yaml " + flags).exits(0);
    assertThat(project.read("out/shell-other/agent.log").lines())
        .satisfiesExactly(
            first -> assertThat(first).contains("\"name\":\"Bash\",\"input\":{\"command\":\"ls\"}"),
            second -> assertThat(second).contains("Bye."),
            third -> assertThat(third).contains("Done."));
    assertThat(project.read("out/shell-other/gateway.log")).contains("retry in 0 ms", "429");
    assertThat(project.read("out/report.md")).contains("A script stood in for the model");
  }
}
