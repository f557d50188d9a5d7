package dev.sanityeval.gateway.llm;

import dev.sanityeval.support.config.Api;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * One wire API. It reads only what it needs and passes over the rest, since requests and answers
 * are forwarded as they came.
 */
public interface ApiCodec {
  static ApiCodec of(Api api) {
    return switch (api) {
      case MESSAGES -> new AnthropicMessagesCodec();
      case CHAT -> new ChatCompletionsCodec();
      case RESPONSES -> new OpenAiResponsesCodec();
      case GEMINI -> new GeminiCodec();
    };
  }

  /** What a path is for. */
  enum Endpoint {
    GENERATE,
    COUNT_TOKENS
  }

  Api api();

  Optional<Endpoint> endpoint(String path);

  default String model(ModelRequest request) {
    return request.body().path("model").asString("");
  }

  default boolean streams(ModelRequest request) {
    return request.body().path("stream").asBoolean(false);
  }

  /** The JSON Schema of each tool that the agent runs itself; a missing node for free text. */
  Map<String, JsonNode> offeredTools(JsonNode body);

  /** The results that the request brings, oldest first. It may repeat earlier ones. */
  List<ToolResult> toolResults(JsonNode body);

  /**
   * Takes out whatever would have the provider reach the web for the agent.
   *
   * @return whether there was any
   */
  boolean removeWebTools(ObjectNode body);

  /**
   * Has the answer state its usage, where that is optional.
   *
   * @return whether the body changed
   */
  default boolean demandUsage(ObjectNode body) {
    return false;
  }

  /** Takes in one event of a stream, or a whole answer. */
  void read(JsonNode event, ResponseState state);

  SyntheticResponse error(int status, String message);

  /** A whole answer, streamed if the request asks for that. */
  SyntheticResponse render(AssistantMessage assistantMessage, ModelRequest request);
}
