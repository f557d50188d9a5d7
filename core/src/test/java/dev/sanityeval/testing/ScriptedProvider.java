package dev.sanityeval.testing;

import dev.sanityeval.gateway.llm.MockScript;
import dev.sanityeval.gateway.llm.ModelRequest;
import dev.sanityeval.gateway.llm.ScriptPlayer;
import dev.sanityeval.support.config.Protocol;
import dev.sanityeval.support.io.Json;
import java.net.URI;

/** Providers on loopback that speak every API. */
public final class ScriptedProvider {
  public static final String KEY = "sk-dummy-key-that-stays-outside";

  private ScriptedProvider() {}

  public static ModelRequest request(MockServer.Seen seen) {
    String path = URI.create(seen.uri()).getPath().replaceFirst("^/relay", "");
    return new ModelRequest(
        ModelRequest.codecOf(path).orElseThrow(),
        path,
        Json.parseStrictly(seen.body()).orElseThrow());
  }

  public static MockServer.Responder playing(String script) {
    ScriptPlayer playback = new ScriptPlayer(MockScript.parse(script, "script"), "/workspace");
    return (seen, exchange) -> {
      Thread.sleep(playback.delayBefore(request(seen)));
      MockServer.send(exchange, playback.answer(request(seen)));
    };
  }

  /** Points the three built-in providers at a server, behind a path prefix and with a key. */
  public static void connect(Project project, String url) {
    for (Protocol protocol : Protocol.values()) {
      project.env.putAll(protocol.clientVariables(url + "/relay", KEY));
    }
  }
}
