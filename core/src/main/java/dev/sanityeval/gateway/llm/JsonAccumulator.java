package dev.sanityeval.gateway.llm;

import dev.sanityeval.support.io.Json;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A JSON object whose string fields arrive in fragments. */
final class JsonAccumulator {
  private final ObjectNode whole = Json.object();
  private final Map<String, StringBuilder> texts = new LinkedHashMap<>();

  /** Merges a fragment. Streamed fields are appended to, and others are replaced unless empty. */
  void add(JsonNode part, Set<String> streamed) {
    part.forEachEntry((field, value) -> {
      if (value.isString() && streamed.contains(field)) {
        texts.computeIfAbsent(field, _ -> new StringBuilder()).append(value.asString());
      } else if (!value.isNull() && !(whole.has(field) && value.asString("-").isEmpty())) {
        whole.set(field, value);
      }
    });
  }

  ObjectNode json() {
    ObjectNode json = whole.deepCopy();
    texts.forEach((field, text) -> json.put(field, text.toString()));
    return json;
  }
}
