package dev.sanityeval.gateway.llm;

import dev.sanityeval.domain.usage.Tokens;
import dev.sanityeval.support.config.Api;
import dev.sanityeval.support.io.Json;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** OpenAI's Responses API. */
final class OpenAiResponsesCodec implements ApiCodec {
  private static final Pattern WEB_TOOLS = Pattern.compile(".*web_(search|fetch).*|x_search|mcp");

  @Override
  public Api api() {
    return Api.RESPONSES;
  }

  /** Every node with a list of tools: the request, items of its input, and namespaces in those. */
  private static List<JsonNode> toolHolders(JsonNode body) {
    List<JsonNode> holders = new ArrayList<>(List.of(body));
    body.path("input").valueStream().filter(item -> item.has("tools")).forEach(holders::add);
    for (int i = 0; i < holders.size(); i++) {
      JsonNode tools = holders.get(i).path("tools");
      tools.valueStream().filter(tool -> tool.has("tools")).forEach(holders::add);
    }
    return holders;
  }

  @Override
  public Map<String, JsonNode> offeredTools(JsonNode body) {
    Map<String, JsonNode> tools = new LinkedHashMap<>();
    for (JsonNode holder : toolHolders(body)) {
      for (JsonNode tool : holder.path("tools")) {
        if (tool.has("name") && !tool.has("tools")) {
          tools.putIfAbsent(tool.path("name").asString(""), tool.path("parameters"));
        }
      }
    }
    return tools;
  }

  @Override
  public boolean removeWebTools(ObjectNode body) {
    boolean removed = false;
    for (JsonNode holder : toolHolders(body)) {
      removed |= RequestEdits.removeTools(holder, WEB_TOOLS);
      for (JsonNode tool : holder.path("tools")) {
        // A hosted shell or interpreter has no network without this.
        removed |= RequestEdits.removeFields(tool.path("environment"), "network_policy");
        removed |= RequestEdits.removeFields(tool.path("container"), "network_policy");
      }
    }
    return removed;
  }

  @Override
  public void read(JsonNode event, ResponseState state) {
    String type = event.path("type").asString("");
    if (type.equals("response.output_item.done")) {
      readItem(event.path("item"), state);
      return;
    }
    boolean whole = type.isEmpty() && event.path("output").isArray();
    JsonNode response = whole ? event : event.path("response");
    state.model(response.path("model"));
    JsonNode usage = response.path("usage");
    if (usage.isObject()) {
      state.tokens(
          new Tokens(
              Tokens.count(usage, "/input_tokens"),
              Tokens.count(usage, "/input_tokens_details/cached_tokens"),
              Tokens.count(usage, "/input_tokens_details/cache_write_tokens"),
              0,
              Tokens.count(usage, "/output_tokens")));
      state.statedCost(usage);
    }
    if (type.equals("response.failed")) {
      state.fail(response.path("error"));
    } else if (whole || type.equals("response.completed") || type.equals("response.incomplete")) {
      response.path("output").forEach(item -> readItem(item, state));
      state.complete();
    }
  }

  private static void readItem(JsonNode item, ResponseState state) {
    if (item.path("arguments").isString() || item.path("type").asString("").endsWith("_call")) {
      state.callOnce(toolCall(item));
    }
  }

  static ToolCall toolCall(JsonNode item) {
    String id = item.path("call_id").asString(item.path("id").asString(""));
    String name =
        item.path("name").asString(item.path("type").asString("").replaceFirst("_call$", ""));
    if (item.path("arguments").isString()) {
      return ToolCall.parse(id, name, item.path("arguments").asString());
    }
    // A free-text tool, or one that is built into the API.
    JsonNode input =
        Json.firstField(item, "input", "action", "operation", "arguments").orElseGet(Json::object);
    return new ToolCall(id, name, input);
  }

  @Override
  public SyntheticResponse render(AssistantMessage answer, ModelRequest request) {
    List<ObjectNode> items = new ArrayList<>();
    if (answer.hasTextPart()) {
      items.add(message(answer.text()));
    }
    answer.calls().forEach(call -> items.add(item(call, request)));
    for (int i = 0; i < items.size(); i++) {
      String id = "item_script_" + answer.number() + (i == 0 ? "" : "_" + i);
      items.get(i).put("id", id).put("status", "completed");
    }
    ObjectNode response =
        Json.object()
            .put("id", "resp_script_" + answer.number())
            .put("object", "response")
            .put("created_at", 1)
            .put("model", request.model())
            .put("status", "in_progress");
    response.putArray("output");
    ObjectNode created = response.deepCopy();
    response.put("status", "completed").withArray("output").addAll(items);
    Tokens tokens = answer.tokens();
    ObjectNode usage = response.putObject("usage").put("input_tokens", tokens.input());
    usage.put("output_tokens", tokens.output()).put("total_tokens", tokens.total());
    ObjectNode details = usage.putObject("input_tokens_details");
    details.put("cached_tokens", tokens.cached()).put("cache_write_tokens", tokens.cacheWrite());
    usage.putObject("output_tokens_details").put("reasoning_tokens", 0);
    if (!streams(request)) {
      return SyntheticResponse.json(200, response);
    }
    List<ObjectNode> events = new ArrayList<>();
    events.add(event("created").set("response", created));
    IntStream.range(0, items.size()).forEach(i -> events.addAll(itemEvents(i, items.get(i))));
    events.add(event("completed").set("response", response));
    IntStream.range(0, events.size()).forEach(i -> events.get(i).put("sequence_number", i));
    return SyntheticResponse.events(events.stream(), "");
  }

  private static ObjectNode message(String text) {
    ObjectNode item = Json.object().put("type", "message").put("role", "assistant");
    ObjectNode part = item.putArray("content").addObject();
    part.put("type", "output_text").put("text", text).putArray("annotations");
    return item;
  }

  private static ObjectNode item(ToolCall call, ModelRequest request) {
    ObjectNode item = Json.object().put("call_id", call.id()).put("name", call.name());
    for (JsonNode holder : toolHolders(request.body())) {
      if (holder.path("type").asString("").equals("namespace")
          && holder
              .path("tools")
              .valueStream()
              .anyMatch(t -> t.path("name").equals(item.path("name")))) {
        item.set("namespace", holder.path("name"));
        break;
      }
    }
    // Text for a tool that has a schema is arguments that were not valid JSON.
    JsonNode schema = request.offeredTools().get(call.name());
    return call.input().isString() && (schema == null || schema.isMissingNode())
        ? item.put("type", "custom_tool_call").set("input", call.input())
        : item.put("type", "function_call").put("arguments", call.arguments());
  }

  private static List<ObjectNode> itemEvents(int index, ObjectNode item) {
    ObjectNode empty = item.deepCopy().put("status", "in_progress");
    List<ObjectNode> events =
        new ArrayList<>(List.of(event("output_item.added").set("item", empty)));
    if (item.has("content")) {
      empty.putArray("content");
      ObjectNode part = item.withObject("/content/0").deepCopy().put("text", "");
      events.add(event("content_part.added").put("content_index", 0).set("part", part));
      JsonNode text = item.at("/content/0/text");
      events.add(event("output_text.delta").put("content_index", 0).set("delta", text));
    } else {
      String field = item.has("input") ? "input" : "arguments";
      empty.put(field, "");
      String name = item.path("type").asString() + "_" + field + ".delta";
      events.add(event(name).set("delta", item.path(field)));
    }
    events.add(event("output_item.done").set("item", item));
    events.forEach(event -> event.put("output_index", index).set("item_id", item.path("id")));
    return events;
  }

  private static ObjectNode event(String name) {
    return Json.object().put("type", "response." + name);
  }
}
