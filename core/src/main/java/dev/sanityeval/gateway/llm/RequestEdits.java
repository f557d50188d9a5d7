package dev.sanityeval.gateway.llm;

import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Edits of a request's JSON. Each returns whether it changed anything. */
final class RequestEdits {
  private RequestEdits() {}

  static boolean removeFields(JsonNode node, String... names) {
    int before = node.size();
    return node instanceof ObjectNode object && object.remove(List.of(names)).size() < before;
  }

  static boolean removeItems(JsonNode list, Predicate<JsonNode> unwanted) {
    int before = list.size();
    return list instanceof ArrayNode array && array.removeIf(unwanted).size() < before;
  }

  /** Removes tools by type, and a tool_choice that would then make the request invalid. */
  static boolean removeTools(JsonNode holder, Pattern types) {
    Predicate<JsonNode> unwanted = tool -> types.matcher(tool.path("type").asString("")).matches();
    JsonNode choice = holder.path("tool_choice");
    boolean chosen = unwanted.test(choice);
    for (JsonNode tool : holder.path("tools")) {
      chosen |=
          unwanted.test(tool) && tool.has("name") && tool.path("name").equals(choice.path("name"));
    }
    boolean removed = removeItems(holder.path("tools"), unwanted);
    removeItems(choice.path("tools"), unwanted);
    if (removed && (chosen || holder.path("tools").isEmpty())) {
      removeFields(holder, "tool_choice");
    }
    return removed;
  }
}
