package dev.sanityeval.gateway.llm;

import dev.sanityeval.support.io.Json;
import tools.jackson.databind.JsonNode;

/**
 * A model's call of a tool, in the agent's own names.
 *
 * @param id what its result will quote
 * @param input an object, or text for a tool that takes free text
 */
public record ToolCall(String id, String name, JsonNode input) {
  /** Arguments that are no JSON object stay text. */
  static ToolCall parse(String id, String name, String arguments) {
    JsonNode input =
        arguments.isBlank()
            ? Json.object()
            : Json.parseObject(arguments).orElseGet(() -> Json.tree(arguments));
    return new ToolCall(id, name, input);
  }

  /**
   * Arguments as they go back to a server. Those that parse the history refuse any but an object.
   */
  static String echoOf(String arguments) {
    return Json.parseObject(arguments).isPresent() ? arguments : "{}";
  }
}
