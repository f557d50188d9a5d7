package dev.sanityeval.gateway.llm;

import dev.sanityeval.domain.usage.Tokens;
import dev.sanityeval.support.config.Api;
import dev.sanityeval.support.io.Json;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Google's Gemini API. */
final class GeminiCodec implements ApiCodec {
  static final Pattern PATH =
      Pattern.compile(
          "/v1(?:alpha|beta)?/models/(?!.*\\.\\.)([\\w.@:/-]{1,200}):(generateContent|streamGenerateContent|countTokens)");

  private static final Pattern WEB_TOOLS =
      Pattern.compile(
          "(?i)google_?(search.*|maps)|url_?context|.*(web|ai)_?search|mcp_?servers|retrieval");

  private static final Map<Integer, String> STATUSES =
      Map.of(
          400, "INVALID_ARGUMENT",
          401, "UNAUTHENTICATED",
          403, "PERMISSION_DENIED",
          404, "NOT_FOUND",
          429, "RESOURCE_EXHAUSTED",
          500, "INTERNAL",
          503, "UNAVAILABLE");

  @Override
  public Api api() {
    return Api.GEMINI;
  }

  @Override
  public String model(ModelRequest request) {
    return PATH.matcher(request.path()).replaceFirst("$1");
  }

  @Override
  public boolean streams(ModelRequest request) {
    return request.path().endsWith(":streamGenerateContent");
  }

  /** This API accepts each field name in camelCase or snake_case. */
  private static JsonNode field(JsonNode node, String camelCase) {
    return node.has(camelCase)
        ? node.path(camelCase)
        : node.path(camelCase.replaceAll("[A-Z]", "_$0").toLowerCase(Locale.ROOT));
  }

  /** This API also accepts a single object in place of the list of tools. */
  private static List<JsonNode> tools(JsonNode body) {
    JsonNode tools = body.path("tools");
    return tools.isObject() ? List.of(tools) : tools.valueStream().toList();
  }

  @Override
  public Map<String, JsonNode> offeredTools(JsonNode body) {
    Map<String, JsonNode> offered = new LinkedHashMap<>();
    for (JsonNode tool : tools(body)) {
      for (JsonNode function : field(tool, "functionDeclarations")) {
        String schema = function.has("parameters") ? "parameters" : "parametersJsonSchema";
        offered.put(function.path("name").asString(""), field(function, schema));
      }
    }
    return offered;
  }

  /** A call need not have an id, so its name serves as one. */
  static ToolCall toolCall(JsonNode functionCall) {
    String name = functionCall.path("name").asString("");
    return new ToolCall(
        name, name, functionCall.has("args") ? functionCall.path("args") : Json.object());
  }

  @Override
  public boolean removeWebTools(ObjectNode body) {
    boolean removed = false;
    for (JsonNode tool : tools(body)) {
      Stream<String> names = tool.propertyNames().stream().filter(WEB_TOOLS.asMatchPredicate());
      removed |= RequestEdits.removeFields(tool, names.toArray(String[]::new));
    }
    if (removed) {
      RequestEdits.removeItems(body.path("tools"), JsonNode::isEmpty);
      if (body.path("tools").isEmpty()) {
        body.remove("tools");
      }
    }
    return removed;
  }

  @Override
  public void read(JsonNode event, ResponseState state) {
    state.model(event.path("modelVersion"));
    JsonNode usage = event.path("usageMetadata");
    if (usage.has("promptTokenCount")) {
      long input =
          Tokens.count(usage, "/promptTokenCount")
              + Tokens.count(usage, "/toolUsePromptTokenCount");
      long output =
          Tokens.count(usage, "/candidatesTokenCount") + Tokens.count(usage, "/thoughtsTokenCount");
      state.tokens(
          new Tokens(input, Tokens.count(usage, "/cachedContentTokenCount"), 0, 0, output));
    }
    for (JsonNode part : event.at("/candidates/0/content/parts")) {
      ToolCall call = toolCall(part.path("functionCall"));
      if (!call.name().isEmpty()) {
        state.call(call);
      }
    }
    if (event.at("/candidates/0/finishReason").isString()
        || event.at("/promptFeedback/blockReason").isString()) {
      state.complete();
    }
  }

  @Override
  public SyntheticResponse error(int status, String message) {
    ObjectNode body = Json.object();
    body.putObject("error")
        .put("code", status)
        .put("message", message)
        .put("status", STATUSES.getOrDefault(status, "UNKNOWN"));
    return SyntheticResponse.json(status, body);
  }

  @Override
  public SyntheticResponse render(AssistantMessage answer, ModelRequest request) {
    ObjectNode response = Json.object().put("responseId", "script-" + answer.number());
    response.put("modelVersion", request.model());
    ObjectNode candidate = response.putArray("candidates").addObject();
    candidate.put("index", 0).put("finishReason", "STOP");
    ArrayNode parts = candidate.putObject("content").put("role", "model").putArray("parts");
    if (answer.hasTextPart()) {
      parts.addObject().put("text", answer.text());
    }
    for (ToolCall call : answer.calls()) {
      ObjectNode function = parts.addObject().putObject("functionCall");
      function.put("name", call.name()).set("args", call.input());
    }
    Tokens tokens = answer.tokens();
    response
        .putObject("usageMetadata")
        .put("promptTokenCount", tokens.input())
        .put("cachedContentTokenCount", tokens.cached())
        .put("candidatesTokenCount", tokens.output())
        .put("totalTokenCount", tokens.total());
    return streams(request)
        ? SyntheticResponse.events(Stream.of(response), "")
        : SyntheticResponse.json(200, response);
  }
}
