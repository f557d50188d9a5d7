package dev.sanityeval.gateway.llm;

import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * A request's position in its conversation, for any API.
 *
 * @param opening the user's text before the model's first turn
 * @param modelTurns the number of model turns so far
 */
public record ConversationPosition(String opening, int modelTurns) {

  public static ConversationPosition of(ModelRequest request) {
    String field =
        switch (request.codec().api()) {
          case MESSAGES, CHAT -> "messages";
          case RESPONSES -> "input";
          case GEMINI -> "contents";
        };
    JsonNode history = request.body().path(field);
    StringBuilder opening = new StringBuilder(history.isString() ? history.asString() : "");
    int turns = 0;
    boolean inModelTurn = false;
    for (JsonNode item : history) {
      String role = item.path("role").asString("");
      boolean byModel =
          role.matches("assistant|model") || item.path("type").asString("").endsWith("_call");
      turns += byModel && !inModelTurn ? 1 : 0;
      inModelTurn = byModel || (inModelTurn && item.path("type").asString("").equals("reasoning"));
      if (turns == 0 && role.equals("user")) {
        JsonNode content = item.path(item.has("parts") ? "parts" : "content");
        (content.isString()
                ? Stream.of(content)
                : content.valueStream().map(part -> part.path("text")))
            .forEach(text -> opening.append('\n').append(text.asString("")));
      }
    }
    return new ConversationPosition(opening.toString().strip(), turns);
  }
}
