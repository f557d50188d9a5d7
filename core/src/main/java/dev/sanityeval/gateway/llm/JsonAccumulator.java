package dev.sanityeval.gateway.llm;

import dev.sanityeval.support.io.Json;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A JSON object whose texts arrive piece by piece. */
final class JsonAccumulator {
  private final ObjectNode whole = Json.object();
  private final Map<String, StringBuilder> texts = new LinkedHashMap<>();

  /**
   * Adds the fields that have a value: those named as more text, the others in place of the old.
   */
  JsonAccumulator add(JsonNode part, Set<String> growing) {
    part.forEachEntry((field, value) -> {
      if (value.isString() && growing.contains(field)) {
        texts.computeIfAbsent(field, _ -> new StringBuilder()).append(value.asString());
      } else if (!value.isNull() && !(whole.has(field) && value.asString("-").isEmpty())) {
        whole.set(field, value);
      }
    });
    return this;
  }

  ObjectNode json() {
    ObjectNode json = whole.deepCopy();
    texts.forEach((field, text) -> json.put(field, text.toString()));
    return json;
  }
}
