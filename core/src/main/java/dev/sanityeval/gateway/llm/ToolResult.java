package dev.sanityeval.gateway.llm;

import static java.util.stream.Collectors.joining;

import tools.jackson.databind.JsonNode;

/**
 * What an agent tells the model of a tool call.
 *
 * @param failed whether the agent marks it as an error; only some protocols can
 */
public record ToolResult(String id, String output, boolean failed) {
  /** Of text, or of a list of blocks of which some are text. */
  static ToolResult of(JsonNode id, JsonNode content, boolean failed) {
    String output =
        content.isArray()
            ? content
                .valueStream()
                .map(block ->
                    block
                        .path("text")
                        .asString(
                            block
                                .path("type")
                                .stringValueOpt()
                                .map(type -> "[" + type + "]")
                                .orElse(block.toString())))
                .collect(joining("\n"))
            : content.isObject() ? content.toString() : content.asString("");
    return new ToolResult(id.asString(""), output, failed);
  }
}
