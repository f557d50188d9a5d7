package dev.sanityeval.gateway.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.gateway.llm.MockScript;
import dev.sanityeval.gateway.llm.ScriptPlayer;
import dev.sanityeval.gateway.llm.SyntheticResponse;
import dev.sanityeval.support.config.Protocol;
import dev.sanityeval.testing.AddTask;
import dev.sanityeval.testing.GatewayProjectTest;
import dev.sanityeval.testing.MockProxy;
import dev.sanityeval.testing.MockServer;
import dev.sanityeval.testing.ScriptedProvider;
import java.io.IOException;
import java.net.URI;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ProtocolsTest extends GatewayProjectTest {
  private static final String KEY = ScriptedProvider.KEY;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ANTHROPIC | /v1/messages                                   | x-api-key      | true
          ANTHROPIC | /v1/messages                                   | x-api-key      | false
          OPENAI    | /v1/responses                                  | authorization  | true
          OPENAI    | /v1/responses                                  | authorization  | false
          OPENAI    | /v1/chat/completions                           | authorization  | true
          OPENAI    | /v1/chat/completions                           | authorization  | false
          GOOGLE    | /v1beta/models/m:streamGenerateContent?alt=sse | x-goog-api-key | true
          GOOGLE    | /v1beta/models/m:generateContent               | x-goog-api-key | false
          """)
  void eachApiIsForwardedUntouchedAndCountedAlike(
      Protocol protocol, String path, String header, boolean stream) throws IOException {
    String body =
        "{\"model\":  \"m\", \"stream\": %s, \"new\": {\"signature\": \"\\u00e9==\", \"n\": 1.10}}"
            .formatted(stream);
    String script = ANSWERS.replace("say: Done.", "shell: ls " + KEY);
    try (MockServer provider = new MockServer(ScriptedProvider.playing(script))) {
      client(provider.url(), protocol, "post '%s' '%s'".formatted(path, body));
      assertThat(project.eval("client", "").exits(0).out())
          .contains("m: 1 answer, 100 tokens in (40 cached), 20 out, $0.0016 at your prices");

      MockServer.Seen request = provider.requests.getFirst();
      assertThat(request.uri() + " " + request.body()).isEqualTo("/relay" + path + " " + body);
      assertThat(request.headers().getFirst(header)).endsWith(KEY);
      assertThat(request.headers().toString()).doesNotContain("sanity-trial-");
      SyntheticResponse sent =
          new ScriptPlayer(MockScript.parse(script, "script"), "/workspace")
              .answer(ScriptedProvider.request(request));
      assertThat(log("agent")).isEqualTo(sent.body().replace(KEY, "[redacted]"));
    }
    assertThat(trial(0).path("usage"))
        .hasToString(
            "{\"input_tokens\":100,\"cached_input_tokens\":40,\"output_tokens\":20,\"cost_usd\":0.00164,\"known_cost_usd\":0.00164,\"lower_bound\":false}");
    assertThat(project.trace("add"))
        .singleElement()
        .satisfies(call ->
            assertThat(text(call, "/tool") + " " + text(call, "/input/command"))
                .isEqualTo("Bash ls [redacted]"));
  }

  @Test
  void aLocalServersKeyThatIsAPlainWordIsLeftInItsAnswers() throws IOException {
    try (MockServer provider =
        new MockServer(ScriptedProvider.playing("turns: [say: a placeholder]"))) {
      client(
          provider.url(), Protocol.ANTHROPIC, "ask | grep -q 'a placeholder' && " + AddTask.SOLVE);
      project.env.put("ANTHROPIC_API_KEY", "placeholder");
      project.eval("client", "--min-score 100").exits(0);
    }
  }

  @Test
  void aTokenInGeminisQueryGoesNoFurtherAndOtherProtocolsAreNotServed() throws IOException {
    try (MockServer provider = new MockServer(ScriptedProvider.playing(ANSWERS))) {
      client(
          provider.url(),
          Protocol.GOOGLE,
          "curl -s -d {} \"$GOOGLE_GEMINI_BASE_URL/v1beta/models/m:generateContent?key=$GEMINI_API_KEY&alt=json\"; ask");
      project.eval("client", "").exits(0);
      assertThat(provider.requests)
          .extracting(MockServer.Seen::uri)
          .containsExactly("/relay/v1beta/models/m:generateContent?alt=json");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theProvidersWebToolsAreRemovedUnlessAllowed(boolean allowed) throws IOException {
    try (MockServer provider = new MockServer(ScriptedProvider.playing(ANSWERS))) {
      String script =
          "post /v1/messages '{\"model\":\"m\",\"tools\":[{\"type\":\"web_search_20250305\"},{\"name\":\"Bash\"}]}'";
      String out = eval(provider, script, allowed ? "--allow-web-tools" : "").exits(0).out();

      assertThat(provider.requests.getFirst().body()).contains("Bash");
      assertThat(
              List.of(
                  provider.requests.getFirst().body().contains("web_search"),
                  out.contains("could search"),
                  project.summary().path("allow_web_tools").asBoolean()))
          .containsOnly(allowed);
    }
  }

  @Test
  void unknownEventsBrokenEventsAndATenMegabyteLinePassThrough() throws IOException {
    String noise =
        "event: new\ndata: {\"type\":\"new\"}\n\ndata: {broken\n\n: comment\n\ndata: {\"pad\":\""
            + "x".repeat(10 << 20)
            + "\"}\n\n";
    ScriptPlayer model = new ScriptPlayer(MockScript.parse(ANSWERS, "script"), "/workspace");
    try (MockServer provider =
        new MockServer((seen, exchange) ->
            MockServer.send(
                exchange,
                200,
                "text/event-stream",
                noise + model.answer(ScriptedProvider.request(seen)).body()))) {
      eval(provider, "ask | head -c " + noise.length() + " | tr -s x; ask > /dev/null", "")
          .exits(0);
    }
    assertThat(log("agent")).isEqualTo(noise.replaceAll("x++", "x"));
    assertThat(log("gateway")).contains("call 2 to m: answered");
  }

  @Test
  void aProviderIsReachedOverTlsOnceItsAuthorityIsTrusted() throws Exception {
    try (MockServer provider = MockServer.secure(project, ScriptedProvider.playing(ANSWERS))) {
      client(provider.url(), Protocol.ANTHROPIC, "ask; " + AddTask.SOLVE);
      project.append("sanity.toml", "[providers.anthropic]\nretries = 0");
      project.sanity("eval --tasks-dir tasks --agent client --output untrusted").exits(0);
      assertThat(project.read("untrusted/shell-add/gateway.log"))
          .contains("not trusted", "SSL_CERT_FILE");
      assertThat(provider.requests).isEmpty();

      project.env.put("SSL_CERT_FILE", "authority.pem");
      project.eval("client", "").exits(0);
      assertThat(provider.requests.getFirst().headers().get("x-api-key")).containsExactly(KEY);
      assertThat(text(trial(0), "/usage/output_tokens")).isEqualTo("20");
    }
  }

  @Test
  void theUsersProxyCarriesCallsAndTunnelsAndAloneSeesItsPassword() throws Exception {
    try (MockServer provider = MockServer.secure(project, ScriptedProvider.playing(ANSWERS));
        MockProxy proxy = new MockProxy(URI.create(provider.url()).getPort())) {
      client(
          "https://provider.test",
          Protocol.ANTHROPIC,
          "ask; curl -sk -d {} https://other.test/v1/messages; env");
      project.append("sanity.toml", "allow_hosts = [\"other.test\"]");
      project.sanity("eval --tasks-dir tasks --agent noop").exits(0);
      project.env.keySet().removeIf(name -> name.toLowerCase(Locale.ROOT).endsWith("_proxy"));
      project.env.putAll(
          Map.of(
              "SSL_CERT_FILE",
              "authority.pem",
              "HTTPS_PROXY",
              "http://me:hunter%402@" + proxy.address()));
      project.eval("client", "").exits(0);

      String login = Base64.getEncoder().encodeToString("me:hunter@2".getBytes(UTF_8));
      assertThat(proxy.heads)
          .satisfiesExactly(
              call ->
                  assertThat(call)
                      .startsWith("CONNECT provider.test:443 ")
                      .contains(login)
                      .doesNotContain(KEY),
              tunnel -> assertThat(tunnel).startsWith("CONNECT other.test:443 ").contains(login));
      assertThat(provider.requests)
          .hasSize(2)
          .noneMatch(request -> request.headers().containsKey("proxy-authorization"));
      assertThat(project.filesWith("out", "hunter")).isEmpty();

      project.env.put("HTTPS_PROXY", "socks5://" + proxy.address());
      assertThat(project.sanity("eval --tasks-dir tasks --agent client").exits(2).err())
          .contains("HTTPS_PROXY: the gateway can use only");
    }
  }
}
