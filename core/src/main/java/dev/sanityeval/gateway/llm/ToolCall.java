package dev.sanityeval.gateway.llm;

import dev.sanityeval.support.io.Json;
import tools.jackson.databind.JsonNode;

/**
 * A model's call of a tool, under the agent's name for the tool.
 *
 * @param id the id that its result refers to
 * @param input an object, or text for a tool that takes free text
 */
public record ToolCall(String id, String name, JsonNode input) {
  /** Arguments that are not a JSON object stay text. */
  static ToolCall parse(String id, String name, String arguments) {
    JsonNode input =
        arguments.isBlank()
            ? Json.object()
            : Json.parseObject(arguments).orElseGet(() -> Json.tree(arguments));
    return new ToolCall(id, name, input);
  }

  /** The input as text, the inverse of {@link #parse}. */
  String arguments() {
    return input.isString() ? input.asString() : input.toString();
  }

  /** Arguments as they are sent back. Servers that parse the history accept only an object. */
  static String echoOf(String arguments) {
    return Json.parseObject(arguments).isPresent() ? arguments : "{}";
  }
}
