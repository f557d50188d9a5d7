package dev.sanityeval.eval.trial;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import dev.sanityeval.gateway.llm.ModelRequest;
import dev.sanityeval.support.config.Protocol;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.testing.GatewayProjectTest;
import dev.sanityeval.testing.MisbehavingProvider;
import dev.sanityeval.testing.MockServer;
import dev.sanityeval.testing.ScriptedProvider;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import tools.jackson.databind.JsonNode;

/**
 * Each row of a table is an agent: its name, its script, and who owns its failure. It calls a model
 * of its own name. The header {@code x-fail: HOW} fails one request, and {@code x-down: HOW COUNT}
 * fails that many requests to the model, whoever sends them. A model named {@code small-...} has
 * room for plain requests even then, and {@code picky-STATUS-...} refuses any request without
 * tools.
 */
abstract class OwnerTableTest extends GatewayProjectTest {
  private static final String FUNCTIONS =
      """
      send() {
        path=$1 body=$2; shift 2
        curl -sN "${ANTHROPIC_BASE_URL:-${GOOGLE_GEMINI_BASE_URL:-${OPENAI_BASE_URL%/v1}}}$path" -d "{$body}" "$@" \
          -H "authorization: Bearer ${ANTHROPIC_API_KEY:-${GEMINI_API_KEY:-$OPENAI_API_KEY}}"
      }
      fields() { printf '"model": "%s", "stream": true' $model; }
      ask() { send $(echo $endpoint | sed "s/MODEL/$model/") "$(fields)" "$@"; }
      tools() { send /v1/messages "$(fields), \\"tools\\": [{\\"name\\": \\"Bash\\"}]" "$@"; }
      fail() { how=$1; shift; ask -H "x-fail: $how" "$@"; }
      down() { ask -H "x-down: $1 ${2:-99}"; }
      user='{"role":"user"}' said='{"role":"assistant"}'
      talk() { all=$1; shift; send /v1/messages "$(fields), \\"tools\\": [{\\"name\\": \\"Bash\\"}], \\"messages\\": [$all]" "$@"; }
      miss() { echo 'add() { echo 3; }' > add.sh; }
      """;

  private final Map<String, String> outages = new ConcurrentHashMap<>();
  private final Map<String, AtomicInteger> failuresLeft = new ConcurrentHashMap<>();

  void respond(MockServer.Seen seen, HttpExchange exchange) throws Exception {
    ModelRequest request = ScriptedProvider.request(seen);
    String model = request.model();
    String down = seen.headers().getFirst("x-down");
    if (down != null && outages.putIfAbsent(model, down.split(" ", -1)[0]) == null) {
      failuresLeft.put(model, new AtomicInteger(Integer.parseInt(down.split(" ", -1)[1])));
    }
    String how = seen.headers().getFirst("x-fail");
    if (model.startsWith("picky-") && !request.body().has("tools")) {
      how = model.split("-", -1)[1];
    } else if (model.startsWith("small-") && seen.body().contains("Say OK")) {
      how = null;
    } else if (failuresLeft.getOrDefault(model, new AtomicInteger()).getAndDecrement() > 0) {
      how = outages.get(model);
    } else if (model.equals("missing")
        || (model.equals("one-api") && seen.uri().endsWith("responses"))) {
      how = "404";
    } else if (model.equals("needs-header") && !seen.headers().containsKey("x-team")) {
      how = "403";
    }
    if ("no-usage".equals(how)) {
      MockServer.send(exchange, 200, "application/json", "{\"type\": \"message\"}");
    } else if (how != null) {
      MisbehavingProvider.fail(how, request, exchange);
    } else {
      boolean calls = seen.headers().containsKey("x-call");
      ScriptedProvider.playing(calls ? "turns: [shell: ls]" : ANSWERS).respond(seen, exchange);
    }
  }

  /** A name that starts with an API's uses that API. */
  void assertOwners(String flags, String table) throws IOException {
    Map<String, String> expected = new TreeMap<>();
    for (Protocol protocol : List.of(Protocol.OPENAI, Protocol.GOOGLE, Protocol.ANTHROPIC)) {
      String provider = Wording.nameOf(protocol);
      project.append(
          "sanity.toml",
          "providers.%s = { retries = 0, idle_timeout = %d }\n"
              .formatted(
                  provider, table.contains("stall") && !flags.contains("--timeout") ? 2 : 600));
    }
    for (String row : table.lines().toList()) {
      String[] cells = row.split(" *\\| +", -1);
      String name = cells[0];
      String[] route =
          switch (name.split("-", -1)[0]) {
            case "chat", "one" -> new String[] {"openai", "/v1/chat/completions"};
            case "responses" -> new String[] {"openai", "/v1/responses"};
            case "gemini" -> new String[] {"google", "/v1beta/models/MODEL:streamGenerateContent"};
            default -> new String[] {"anthropic", "/v1/messages"};
          };
      project.agent(
          name,
          "model=%s endpoint=%s\n%s%s".formatted(name, route[1], FUNCTIONS, cells[1]),
          "provider = \"%s\"\n[prices.%s]\ninput = 10\noutput = 50".formatted(route[0], name));
      expected.put(name, cells[2]);
    }
    try (MockServer provider = new MockServer(this::respond)) {
      ScriptedProvider.connect(project, provider.url());
      project.eval(String.join(",", expected.keySet()), "--parallel 8 " + flags).exits(3);
    }
    Map<String, String> found = new TreeMap<>();
    for (String name : expected.keySet()) {
      JsonNode trial = trialOf(name);
      found.put(
          name,
          trial.path("passed").asBoolean()
              ? "pass"
              : text(trial, "/failure/owner") + " " + text(trial, "/failure/kind"));
    }
    assertThat(found).containsExactlyEntriesOf(expected);
  }

  JsonNode trialOf(String agent) throws IOException {
    return project.json("out/" + agent + "/summary.json").at("/tasks/0");
  }
}
