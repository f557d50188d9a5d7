package dev.sanityeval.testing;

import dev.sanityeval.support.config.Protocol;
import dev.sanityeval.support.errors.Wording;
import java.io.IOException;
import tools.jackson.databind.JsonNode;

/** A test whose agent is a shell script that calls the gateway with curl. */
public abstract class GatewayProjectTest extends ProjectTest {
  /** Each answer costs $0.00164 at the prices of model m. */
  protected static final String ANSWERS =
      "usage: {input_tokens: 100, cached_input_tokens: 40, output_tokens: 20}\nturns: [say: Done.]";

  /** Defines {@code post PATH BODY [CURL-FLAG...]}, and {@code ask [CURL-FLAG...]} for model m. */
  private static final String FUNCTIONS =
      """
      post() {
        url=${ANTHROPIC_BASE_URL:-${GOOGLE_GEMINI_BASE_URL:-${OPENAI_BASE_URL%/v1}}}$1 body=$2; shift 2
        curl -sN "$url" -H "authorization: Bearer ${ANTHROPIC_API_KEY:-${GEMINI_API_KEY:-$OPENAI_API_KEY}}" -d "$body" "$@"
      }
      ask() { post /v1/messages '{"model": "m", "stream": true}' "$@"; }
      """;

  /** Defines the agent "client" on a built-in provider. More keys may be appended for it. */
  protected void client(String url, Protocol protocol, String script) throws IOException {
    ScriptedProvider.connect(project, url);
    project.append("sanity.toml", "[prices]\nm = { input = 10, cached_input = 1, output = 50 }\n");
    project.agent(
        "client",
        FUNCTIONS + script,
        "model_flag = \"-m\"\nprovider = \"" + Wording.nameOf(protocol) + "\"");
  }

  protected Outcome eval(MockServer provider, String script, String flags) throws IOException {
    client(provider.url(), Protocol.ANTHROPIC, script);
    return project.eval("client", flags);
  }

  protected JsonNode trial(int index) throws IOException {
    return project.summary().path("tasks").path(index);
  }

  protected String blame(int index) throws IOException {
    return text(trial(index), "/failure/owner") + " " + text(trial(index), "/failure/kind");
  }

  protected String log(String name) throws IOException {
    return project.read("out/shell-add/" + name + ".log");
  }
}
