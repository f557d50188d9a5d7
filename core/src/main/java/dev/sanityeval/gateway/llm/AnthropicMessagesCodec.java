package dev.sanityeval.gateway.llm;

import dev.sanityeval.domain.usage.Tokens;
import dev.sanityeval.gateway.llm.ResponseState.Step;
import dev.sanityeval.support.config.Api;
import dev.sanityeval.support.io.Json;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Anthropic's Messages API. */
final class AnthropicMessagesCodec implements ApiCodec {
  private static final Pattern WEB_TOOLS = Pattern.compile("web_(search|fetch).*|mcp_toolset");

  private static final Map<Integer, String> ERROR_TYPES =
      Map.of(
          400, "invalid_request_error",
          401, "authentication_error",
          402, "billing_error",
          403, "permission_error",
          404, "not_found_error",
          413, "request_too_large",
          429, "rate_limit_error",
          529, "overloaded_error");

  @Override
  public Api api() {
    return Api.MESSAGES;
  }

  @Override
  public Map<String, JsonNode> offeredTools(JsonNode body) {
    Map<String, JsonNode> tools = new LinkedHashMap<>();
    body.path("tools")
        .forEach(tool -> tools.put(tool.path("name").asString(""), tool.path("input_schema")));
    return tools;
  }

  @Override
  public boolean removeWebTools(ObjectNode body) {
    boolean tools = RequestEdits.removeTools(body, WEB_TOOLS);
    for (JsonNode message : body.path("messages")) {
      // A block may declare a tool in the middle of a conversation.
      tools |=
          RequestEdits.removeItems(
              message.path("content"),
              block -> WEB_TOOLS.matcher(block.at("/tool/definition/type").asString("")).matches());
    }
    return RequestEdits.removeFields(body, "mcp_servers") || tools;
  }

  @Override
  public void read(JsonNode event, ResponseState state) {
    long index = event.path("index").asLong(0);
    switch (event.path("type").asString("")) {
      case "message_start" -> readMessage(event.path("message"), state);
      case "content_block_start" -> {
        JsonNode block = event.path("content_block");
        if (isCall(block) && block.path("input").isEmpty()) {
          state.beginCall(index, block.path("id").asString(""), block.path("name").asString(""));
        } else {
          readBlock(block, state);
        }
      }
      case "content_block_delta" ->
          state.addArguments(index, event.at("/delta/partial_json").asString(""));
      case "content_block_stop" -> state.endCall(index);
      case "message_delta" -> count(event.path("usage"), state);
      case "message_stop" -> state.complete();
      case "message" -> {
        readMessage(event, state);
        state.complete();
      }
      default -> {}
    }
  }

  private static void readMessage(JsonNode message, ResponseState state) {
    state.model(message.path("model"));
    count(message.path("usage"), state);
    message.path("content").forEach(block -> readBlock(block, state));
  }

  private static void readBlock(JsonNode block, ResponseState state) {
    if (isCall(block)) {
      state.call(toolCall(block));
    }
  }

  static ToolCall toolCall(JsonNode block) {
    return new ToolCall(
        block.path("id").asString(""), block.path("name").asString(""), block.path("input"));
  }

  private static boolean isCall(JsonNode block) {
    return block.path("type").asString("").matches("(server_|mcp_)?tool_use");
  }

  /** Each count is a running total. Relays send 0 or null for one that they do not repeat. */
  private static void count(JsonNode update, ResponseState state) {
    if (update.isObject()) {
      update.forEachEntry((field, value) -> {
        if (value.isContainer() || value.asLong(0) > 0) {
          state.usage.set(field, value);
        }
      });
      state.steps(steps(state.usage));
      state.statedCost(update);
    }
  }

  /**
   * The totals leave out compaction, an advisor's steps, and the steps of a model that declined
   * before a fallback model answered. {@code iterations} lists every step, with its model.
   */
  private static List<Step> steps(JsonNode usage) {
    List<Step> inTotals = new ArrayList<>();
    List<Step> apart = new ArrayList<>();
    for (JsonNode step : usage.path("iterations")) {
      String model = ModelRequest.name(step.path("model").asString(""));
      boolean sampled = step.path("type").asString("").matches("|(fallback_)?message");
      (sampled ? inTotals : apart).add(new Step(model, tokens(step)));
    }
    Step totals = new Step("", tokens(usage));
    long listed = inTotals.stream().mapToLong(step -> step.tokens().total()).sum();
    boolean allListed = !inTotals.isEmpty() && listed >= totals.tokens().total();
    return Stream.concat(allListed ? inTotals.stream() : Stream.of(totals), apart.stream())
        .toList();
  }

  /** In this API, input_tokens excludes what was read from the cache or written to it. */
  private static Tokens tokens(JsonNode usage) {
    long read = Tokens.count(usage, "/cache_read_input_tokens");
    long written = Tokens.count(usage, "/cache_creation_input_tokens");
    return new Tokens(
        Tokens.count(usage, "/input_tokens") + read + written,
        read,
        written,
        Tokens.count(usage, "/cache_creation/ephemeral_1h_input_tokens"),
        Tokens.count(usage, "/output_tokens"));
  }

  @Override
  public SyntheticResponse error(int status, String message) {
    ObjectNode body = typed("error");
    body.set("error", typed(ERROR_TYPES.getOrDefault(status, "api_error")).put("message", message));
    return SyntheticResponse.json(status, body);
  }

  @Override
  public SyntheticResponse render(AssistantMessage answer, ModelRequest request) {

    ObjectNode message =
        typed("message")
            .put("id", "msg_script_" + answer.number())
            .put("role", "assistant")
            .put("model", request.model())
            .put("stop_reason", answer.calls().isEmpty() ? "end_turn" : "tool_use")
            .putNull("stop_sequence");
    ArrayNode blocks = message.putArray("content");
    if (answer.hasTextPart()) {
      blocks.add(typed("text").put("text", answer.text()));
    }
    for (ToolCall call : answer.calls()) {
      ObjectNode block = typed("tool_use").put("id", call.id()).put("name", call.name());
      blocks.add(block.set("input", call.input()));
    }
    Tokens tokens = answer.tokens();
    message
        .putObject("usage")
        .put("input_tokens", tokens.input() - tokens.cached() - tokens.cacheWrite())
        .put("cache_creation_input_tokens", tokens.cacheWrite())
        .put("cache_read_input_tokens", tokens.cached())
        .put("output_tokens", tokens.output())
        .putObject("cache_creation")
        .put("ephemeral_5m_input_tokens", tokens.cacheWrite() - tokens.cacheWriteHour())
        .put("ephemeral_1h_input_tokens", tokens.cacheWriteHour());
    return streams(request) ? stream(message) : SyntheticResponse.json(200, message);
  }

  private static SyntheticResponse stream(ObjectNode message) {
    ObjectNode opening = message.deepCopy().putNull("stop_reason");
    opening.putArray("content");
    opening.withObject("usage").put("output_tokens", 0);
    List<ObjectNode> events =
        new ArrayList<>(List.of(typed("message_start").set("message", opening)));
    JsonNode blocks = message.path("content");
    for (int i = 0; i < blocks.size(); i++) {
      events.addAll(blockEvents(i, blocks.path(i).asObject()));
    }
    ObjectNode ending = typed("message_delta");
    ObjectNode delta = ending.putObject("delta").putNull("stop_sequence");
    delta.set("stop_reason", message.path("stop_reason"));
    ending.putObject("usage").set("output_tokens", message.at("/usage/output_tokens"));
    events.addAll(List.of(ending, typed("message_stop")));
    return SyntheticResponse.events(events.stream(), "");
  }

  private static List<ObjectNode> blockEvents(int index, ObjectNode block) {
    ObjectNode emptyBlock = block.deepCopy();
    ObjectNode delta;
    if (block.has("input")) {
      emptyBlock.putObject("input");
      delta = typed("input_json_delta").put("partial_json", block.path("input").toString());
    } else {
      emptyBlock.put("text", "");
      delta = typed("text_delta").set("text", block.path("text"));
    }
    return List.of(
        typed("content_block_start").put("index", index).set("content_block", emptyBlock),
        typed("content_block_delta").put("index", index).set("delta", delta),
        typed("content_block_stop").put("index", index));
  }

  private static ObjectNode typed(String type) {
    return Json.object().put("type", type);
  }
}
