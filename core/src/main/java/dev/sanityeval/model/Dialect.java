package dev.sanityeval.model;

import dev.sanityeval.config.Api;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** The client's side of a wire API, for the calls that the harness makes itself. */
public interface Dialect {
  static Dialect of(Api api) {
    return switch (api) {
      case MESSAGES -> new MessagesDialect();
      case CHAT -> new ChatDialect();
      case RESPONSES -> new ResponsesDialect();
      case GEMINI -> new GeminiDialect();
    };
  }

  /** Asks for a stream. */
  ModelRequest request(Question question);

  /** Apart from the key. */
  default Map<String, String> headers() {
    return Map.of();
  }

  default String query() {
    return "";
  }

  Assembly assembly();

  /** Puts one answer together. */
  interface Assembly {
    /** Takes in an event, or a whole answer from a server that does not stream. */
    void read(JsonNode event);

    Completion completion();
  }
}
