package dev.sanityeval.gateway.llm;

import dev.sanityeval.support.config.Api;
import dev.sanityeval.support.io.Json;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Finds the tool calls in a response's events or body, so that a policy can rename them. */
public final class ResponseToolCalls {
  /** The Responses API's built-in calls that the provider runs. The agent runs any other. */
  private static final Pattern HOSTED =
      Pattern.compile(
          "(web_search|file_search|code_interpreter|image_generation|mcp|tool_search)_call");

  /** One call, and every place where the response names it. */
  public static final class Found {
    private final List<ObjectNode> places = new ArrayList<>();
    private final StringBuilder arguments = new StringBuilder();
    private String id = "";
    private String name = "";
    private JsonNode input = Json.object();
    private boolean hosted;

    public ToolCall call() {
      return arguments.isEmpty()
          ? new ToolCall(id, name, input)
          : ToolCall.parse(id, name, arguments.toString());
    }

    /** Whether the provider has run it already. */
    public boolean isHosted() {
      return hosted;
    }

    /** Makes it a call of another tool. */
    public void rename(String other) {
      for (ObjectNode place : places) {
        if (place.path("type").asString("").matches("(?!function_|custom_tool_).+_call")) {
          place.retain("id", "call_id", "status");
          place.put("type", "function_call").put("arguments", "{}");
        }
        place.put("name", other);
      }
    }
  }

  private final List<Found> found = new ArrayList<>();
  private final Map<String, Found> open = new HashMap<>();

  private ResponseToolCalls() {}

  public static List<Found> in(Api api, List<JsonNode> events) {
    ResponseToolCalls calls = new ResponseToolCalls();
    events.forEach(
        switch (api) {
          case MESSAGES -> calls::messages;
          case CHAT -> calls::chat;
          case RESPONSES -> calls::responses;
          case GEMINI -> calls::gemini;
        });
    return calls.found;
  }

  private Found begin(String key, ToolCall start) {
    Found call = new Found();
    call.id = start.id();
    call.name = start.name();
    call.input = start.input();
    found.add(call);
    open.put(key, call);
    return call;
  }

  private void messages(JsonNode event) {
    String index = event.path("index").asString("");
    Stream.of(event.path("content"), event.at("/message/content"))
        .flatMap(JsonNode::valueStream)
        .forEach(block -> block("whole", block));
    if (event.has("content_block")) {
      open.remove(index);
      block(index, event.path("content_block"));
    }
    Found call = open.get(index);
    if (call != null) {
      call.arguments.append(event.at("/delta/partial_json").asString(""));
    }
  }

  private void block(String key, JsonNode block) {
    String type = block.path("type").asString("");
    if (type.endsWith("tool_use") && block instanceof ObjectNode place) {
      Found call = begin(key, AnthropicMessagesCodec.toolCall(block));
      call.hosted = type.matches("(server|mcp)_tool_use");
      call.places.add(place);
    }
  }

  private void chat(JsonNode event) {
    for (JsonNode choice : event.path("choices")) {
      for (String field : List.of("delta", "message")) {
        String prefix = choice.path("index").asString("0") + field;
        int position = 0;
        for (JsonNode part : choice.path(field).path("tool_calls")) {
          String key = prefix + part.path("index").asInt(position++);
          JsonNode function = part.path(part.has("custom") ? "custom" : "function");
          fragment(key, part.path("id").asString(""), function);
        }
        fragment(prefix, "", choice.path(field).path("function_call"));
      }
    }
  }

  private void fragment(String key, String id, JsonNode function) {
    if (id.isEmpty() && !function.isObject()) {
      return;
    }
    Found call = open.get(key);
    if (call == null || !(id.isEmpty() || id.equals(call.id))) {
      call = begin(key, new ToolCall(id, "", Json.object()));
    }
    String name = function.path("name").asString("");
    if (function instanceof ObjectNode place && !name.isEmpty()) {
      // Some servers repeat the name in each chunk, and some send it in pieces.
      call.name = name.equals(call.name) ? name : call.name + name;
      call.places.add(place);
    }
    JsonNode arguments = function.path(function.has("input") ? "input" : "arguments");
    call.arguments.append(ChatCompletionsCodec.arguments(arguments));
  }

  private void responses(JsonNode event) {
    item(event.path("item"));
    event.path("output").forEach(this::item);
    event.at("/response/output").forEach(this::item);
  }

  private void item(JsonNode item) {
    String type = item.path("type").asString("");
    if (type.endsWith("_call") && item instanceof ObjectNode place) {
      ToolCall stated = OpenAiResponsesCodec.toolCall(item);
      Found call =
          open.containsKey(stated.id()) ? open.get(stated.id()) : begin(stated.id(), stated);
      call.name = stated.name();
      // The last mention of a call wins, unless it has no arguments.
      call.input =
          stated.input().isObject() && stated.input().isEmpty() ? call.input : stated.input();
      call.hosted = HOSTED.matcher(type).matches();
      call.places.add(place);
    }
  }

  private void gemini(JsonNode event) {
    for (JsonNode candidate : event.path("candidates")) {
      for (JsonNode part : candidate.at("/content/parts")) {
        if (part.path(part.has("function_call") ? "function_call" : "functionCall")
            instanceof ObjectNode place) {
          begin("", GeminiCodec.toolCall(place)).places.add(place);
        }
      }
    }
  }
}
