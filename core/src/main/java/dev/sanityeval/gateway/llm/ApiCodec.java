package dev.sanityeval.gateway.llm;

import dev.sanityeval.support.config.Api;
import dev.sanityeval.support.io.Json;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Reads, edits and generates the JSON of one model API. It ignores the fields that it does not
 * need, because requests and responses are forwarded unchanged.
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

  Api api();

  default String model(ModelRequest request) {
    return request.body().path("model").asString("");
  }

  default boolean streams(ModelRequest request) {
    return request.body().path("stream").asBoolean(false);
  }

  /** The JSON Schema of each tool that the agent runs itself; a missing node for free text. */
  Map<String, JsonNode> offeredTools(JsonNode body);

  /** The tool results in the request, oldest first. It may repeat earlier ones. */
  default List<ToolResult> toolResults(JsonNode body) {
    return RequestToolCalls.results(api(), body);
  }

  /**
   * Removes the tools with which the provider would access the web, and returns whether it had any.
   */
  boolean removeWebTools(ObjectNode body);

  /** Asks for usage in the response if that is optional, and returns whether the body changed. */
  default boolean demandUsage(ObjectNode body) {
    return false;
  }

  /** Reads one event of a stream, or a complete response. */
  void read(JsonNode event, ResponseState state);

  /** An error response. The default has the shape that both OpenAI APIs use. */
  default SyntheticResponse error(int status, String message) {
    ObjectNode body = Json.object();
    body.putObject("error")
        .put("message", message)
        .put("type", status >= 500 ? "server_error" : "invalid_request_error")
        .putNull("param")
        .putNull("code");
    return SyntheticResponse.json(status, body);
  }

  /** Generates a complete response, as a stream if the request asks for one. */
  SyntheticResponse render(AssistantMessage answer, ModelRequest request);
}
