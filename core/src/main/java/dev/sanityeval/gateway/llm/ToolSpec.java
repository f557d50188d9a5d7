package dev.sanityeval.gateway.llm;

import dev.sanityeval.support.io.Json;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A tool as it is declared to a model.
 *
 * @param schema the JSON Schema of its arguments
 */
public record ToolSpec(String name, String description, JsonNode schema) {
  ObjectNode declaration(String schemaField) {
    return Json.object().put("name", name).put("description", description).set(schemaField, schema);
  }
}
