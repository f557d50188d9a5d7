package dev.sanityeval.gateway.llm;

import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * Where a request stands in its conversation, in any API.
 *
 * @param opening what the user said before the model first spoke
 * @param modelTurns how often the model has spoken in it
 */
public record ConversationPosition(String opening, int modelTurns) {

  public static ConversationPosition of(ModelRequest request) {
    JsonNode history =
        request
            .body()
            .path(
                switch (request.codec().api()) {
                  case MESSAGES, CHAT -> "messages";
                  case RESPONSES -> "input";
                  case GEMINI -> "contents";
                });
    StringBuilder opening = new StringBuilder(history.isString() ? history.asString() : "");
    int turns = 0;
    boolean speaking = false;
    for (JsonNode item : history) {
      String role = item.path("role").asString("");
      boolean models =
          role.matches("assistant|model") || item.path("type").asString("").endsWith("_call");
      turns += models && !speaking ? 1 : 0;
      speaking = models || (speaking && item.path("type").asString("").equals("reasoning"));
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
