package dev.sanityeval.testing;

import dev.sanityeval.support.config.Api;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.Json;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** A test of the native agent. */
public abstract class NativeProjectTest extends GatewayProjectTest {
  protected static final String SOLVE = "- shell: " + Json.compact(AddTask.SOLVE) + "\n";

  /** Runs shell/add by a script of these turns, and gives the trace. */
  protected List<JsonNode> play(String turns, String flags) throws IOException {
    project.write("script.yaml", "turns:\n" + turns);
    project.eval("native", "--mock script.yaml " + flags).exits(0);
    return project.trace("add").stream()
        .sorted(Comparator.comparingInt(line -> line.path("step").asInt()))
        .toList();
  }

  /** What the model was told of each call. */
  protected List<String> outputs(String turns) throws IOException {
    return play(turns, "").stream().map(line -> text(line, "/output")).toList();
  }

  /** A turn that calls a tool with these arguments, in YAML. */
  protected static String call(String tool, String arguments) {
    return "- tool: {name: %s, input: %s}\n".formatted(tool, arguments);
  }

  /** Defines the provider "own", which speaks this API at the server. */
  protected void provider(MockServer server, Api api) throws IOException {
    project.append(
        "sanity.toml",
        "[providers.own]\nprotocol = \"%s\"\napi = \"%s\"\nbase_url = \"%s\"\napi_key = \"%s\"\n"
            .formatted(
                Wording.nameOf(api.protocol()),
                Wording.nameOf(api),
                server.url(),
                ScriptedProvider.KEY));
  }

  protected static JsonNode body(MockServer server, int request) {
    return Json.parseObject(server.requests.get(request).body()).orElseThrow();
  }
}
