package dev.sanityeval.gateway.llm;

import dev.sanityeval.support.config.Api;
import dev.sanityeval.support.io.Excerpt;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;

/**
 * Reads from a response's events what a person would read: its text, and the reasoning that the
 * provider shows. Unlike a {@link ResponseAssembler}, it keeps only an excerpt of each.
 */
public final class AnswerText implements Consumer<JsonNode> {
  private final Api api;
  private final Excerpt text;
  private final Excerpt reasoning;
  private final Set<String> itemTypes = new HashSet<>();

  public AnswerText(Api api, Excerpt text, Excerpt reasoning) {
    this.api = api;
    this.text = text;
    this.reasoning = reasoning;
  }

  public Excerpt text() {
    return text;
  }

  public Excerpt reasoning() {
    return reasoning;
  }

  @Override
  public void accept(JsonNode event) {
    switch (api) {
      case MESSAGES -> readMessagesEvent(event);
      case CHAT -> readChoice(event.at("/choices/0"));
      case RESPONSES -> readResponsesEvent(event);
      case GEMINI -> event.at("/candidates/0/content/parts").forEach(this::readPart);
    }
  }

  private void readMessagesEvent(JsonNode event) {
    switch (type(event)) {
      case "content_block_start" -> startBlock(event.path("content_block"));
      case "content_block_delta" -> readBlock(event.path("delta"));
      case "message" -> event.path("content").forEach(this::startBlock);
      default -> {}
    }
  }

  private void startBlock(JsonNode block) {
    if (type(block).equals("thinking")) {
      reasoning.separate();
    }
    readBlock(block);
  }

  private void readBlock(JsonNode block) {
    text.append(string(block, "text"));
    reasoning.append(string(block, "thinking"));
  }

  private void readChoice(JsonNode choice) {
    JsonNode delta = choice.path(choice.has("delta") ? "delta" : "message");
    text.append(string(delta, "content", "refusal"));
    // Some servers send the same reasoning under both names.
    reasoning.append(string(delta, "reasoning_content", "reasoning"));
  }

  /** The last event repeats the items. A server that does not stream has them only there. */
  private void readResponsesEvent(JsonNode event) {
    if (type(event).equals("response.output_item.done")) {
      readItem(event.path("item"));
      return;
    }
    JsonNode output = (event.has("response") ? event.path("response") : event).path("output");
    List<JsonNode> unread =
        output.valueStream().filter(item -> !itemTypes.contains(type(item))).toList();
    unread.forEach(this::readItem);
  }

  private void readItem(JsonNode item) {
    if (type(item).equals("message")) {
      itemTypes.add("message");
      text.separate();
      item.path("content").forEach(part -> text.append(string(part, "text", "refusal")));
    } else if (type(item).equals("reasoning")) {
      itemTypes.add("reasoning");
      item.findValues("text").forEach(part -> addReasoningLine(part.asString("")));
    }
  }

  private void readPart(JsonNode part) {
    if (part.path("thought").asBoolean(false)) {
      addReasoningLine(string(part, "text"));
    } else {
      text.append(string(part, "text"));
    }
  }

  private void addReasoningLine(String line) {
    if (!line.isBlank()) {
      reasoning.separate();
      reasoning.append(line);
    }
  }

  private static String type(JsonNode node) {
    return string(node, "type");
  }

  /** The first of these fields that holds any text. */
  private static String string(JsonNode node, String... fields) {
    for (String field : fields) {
      String value = node.path(field).stringValueOpt().orElse("");
      if (!value.isEmpty()) {
        return value;
      }
    }
    return "";
  }
}
