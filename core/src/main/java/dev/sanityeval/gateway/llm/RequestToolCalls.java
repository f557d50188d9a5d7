package dev.sanityeval.gateway.llm;

import dev.sanityeval.support.io.Json;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Pairs the calls in a request's conversation with their results, so that both can be edited. */
public final class RequestToolCalls {
  /**
   * @param restore puts another call in this one's place
   * @param replace puts an error in place of the result
   */
  public record Pair(
      ToolCall call, ToolResult result, Consumer<ToolCall> restore, Consumer<String> replace) {}

  private record Asked(ToolCall call, Consumer<ToolCall> restore) {}

  private final Map<String, Deque<Asked>> unanswered = new HashMap<>();
  private final List<Pair> pairs = new ArrayList<>();

  private RequestToolCalls() {}

  /** Oldest first. A result whose call the request leaves out has a call with no name. */
  public static List<Pair> in(ModelRequest request) {
    RequestToolCalls past = new RequestToolCalls();
    JsonNode body = request.body();
    switch (request.codec().api()) {
      case MESSAGES ->
          body.path("messages").forEach(turn -> objects(turn.path("content")).forEach(past::block));
      case CHAT -> objects(body.path("messages")).forEach(past::message);
      case RESPONSES -> objects(body.path("input")).forEach(past::item);
      case GEMINI ->
          body.path("contents").forEach(turn -> objects(turn.path("parts")).forEach(past::part));
    }
    return past.pairs;
  }

  private static List<ObjectNode> objects(JsonNode list) {
    return list.valueStream().filter(JsonNode::isObject).map(JsonNode::asObject).toList();
  }

  private void asked(ToolCall call, Consumer<ToolCall> restore) {
    unanswered.computeIfAbsent(call.id(), _ -> new ArrayDeque<>()).add(new Asked(call, restore));
  }

  /**
   * @param rename for an API whose results name their tool
   */
  private void answered(ToolResult result, Consumer<String> replace, Consumer<String> rename) {
    Asked asked =
        Optional.ofNullable(unanswered.get(result.id()))
            .map(Deque::pollFirst)
            .orElseGet(() -> new Asked(new ToolCall(result.id(), "", Json.object()), _ -> {}));
    pairs.add(
        new Pair(
            asked.call(),
            result,
            asked.restore().andThen(call -> rename.accept(call.name())),
            replace));
  }

  private static JsonNode object(ToolCall call) {
    return call.input().isObject() ? call.input() : Json.object();
  }

  private void block(ObjectNode block) {
    switch (block.path("type").asString("")) {
      case "tool_use" ->
          asked(
              new ToolCall(
                  block.path("id").asString(""),
                  block.path("name").asString(""),
                  block.path("input")),
              call -> block.put("name", call.name()).set("input", object(call)));
      case "tool_result" ->
          answered(
              ToolResult.of(
                  block.path("tool_use_id"),
                  block.path("content"),
                  block.path("is_error").asBoolean(false)),
              text -> block.put("content", text).put("is_error", true),
              _ -> {});
      default -> {}
    }
  }

  private void message(ObjectNode message) {
    for (JsonNode part : message.path("tool_calls")) {
      boolean custom = part.has("custom");
      if (part.path(custom ? "custom" : "function") instanceof ObjectNode function) {
        asked(
            ToolCall.parse(
                part.path("id").asString(""),
                function.path("name").asString(""),
                function.path(custom ? "input" : "arguments").asString("")),
            call -> {
              function.put("name", call.name());
              if (!custom) {
                function.put("arguments", object(call).toString());
              }
            });
      }
    }
    if (message.path("role").asString("").equals("tool")) {
      answered(
          ToolResult.of(message.path("tool_call_id"), message.path("content"), false),
          text -> message.put("content", text),
          name -> renameIfNamed(message, name));
    }
  }

  private void item(ObjectNode item) {
    String type = item.path("type").asString("");
    if (type.endsWith("_call")) {
      asked(
          ResponseToolCalls.ofItem(item),
          call -> {
            item.put("name", call.name());
            if (item.has("arguments")) {
              item.put("arguments", object(call).toString());
            }
          });
    } else if (type.endsWith("_call_output")) {
      answered(
          ToolResult.of(item.path("call_id"), item.path("output"), false),
          text -> item.put("output", text),
          name -> renameIfNamed(item, name));
    }
  }

  private static void renameIfNamed(ObjectNode result, String name) {
    if (result.has("name")) {
      result.put("name", name);
    }
  }

  private void part(ObjectNode part) {
    if (part.path(part.has("function_call") ? "function_call" : "functionCall")
        instanceof ObjectNode asked) {
      String name = asked.path("name").asString("");
      asked(
          new ToolCall(name, name, asked.path("args")),
          call -> asked.put("name", call.name()).set("args", object(call)));
    } else if (part.path(part.has("function_response") ? "function_response" : "functionResponse")
        instanceof ObjectNode result) {
      JsonNode response = result.path("response");
      JsonNode text =
          Stream.of("output", "error", "content")
              .filter(response::has)
              .map(response::path)
              .findFirst()
              .orElse(response);
      answered(
          ToolResult.of(result.path("name"), text, response.has("error")),
          error -> result.retain("id", "name").putObject("response").put("error", error),
          name -> result.put("name", name));
    }
  }
}
