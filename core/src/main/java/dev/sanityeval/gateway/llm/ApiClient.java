package dev.sanityeval.gateway.llm;

import dev.sanityeval.support.config.Api;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** Builds requests and assembles responses for one model API, for the harness's own calls. */
public interface ApiClient {
  static ApiClient of(Api api) {
    return switch (api) {
      case MESSAGES -> new AnthropicMessagesClient();
      case CHAT -> new ChatCompletionsClient();
      case RESPONSES -> new OpenAiResponsesClient();
      case GEMINI -> new GeminiClient();
    };
  }

  /** Builds a streaming request. */
  ModelRequest request(ChatRequest chat);

  /** The headers that the API requires, other than the key. */
  default Map<String, String> headers() {
    return Map.of();
  }

  default String query() {
    return "";
  }

  Assembler assembler();

  /** Assembles one response. */
  interface Assembler {
    /** Reads one event, or a complete response from a server that does not stream. */
    void read(JsonNode event);

    Completion completion();
  }
}
