package dev.sanityeval.gateway.llm;

import dev.sanityeval.support.config.Api;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** The client's side of a wire API, for the calls that the harness makes itself. */
public interface ApiClient {
  static ApiClient of(Api api) {
    return switch (api) {
      case MESSAGES -> new AnthropicMessagesClient();
      case CHAT -> new ChatCompletionsClient();
      case RESPONSES -> new OpenAiResponsesClient();
      case GEMINI -> new GeminiClient();
    };
  }

  /** Asks for a stream. */
  ModelRequest request(ChatRequest chatRequest);

  /** Apart from the key. */
  default Map<String, String> headers() {
    return Map.of();
  }

  default String query() {
    return "";
  }

  Assembler assembly();

  /** Puts one answer together. */
  interface Assembler {
    /** Takes in an event, or a whole answer from a server that does not stream. */
    void read(JsonNode event);

    Completion completion();
  }
}
