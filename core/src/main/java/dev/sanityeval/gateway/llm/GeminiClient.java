package dev.sanityeval.gateway.llm;

import dev.sanityeval.support.io.Json;
import java.util.ArrayList;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** A client of Google's Gemini API. */
final class GeminiClient implements ApiClient {
  @Override
  public String query() {
    return "alt=sse";
  }

  @Override
  public ModelRequest request(ChatRequest chat) {
    ModelOptions options = chat.options();
    ObjectNode body = Json.object();
    body.putObject("systemInstruction").putArray("parts").add(text(chat.system()));
    if (options.reasoning() != null) {
      ObjectNode thinking = body.withObject("generationConfig").putObject("thinkingConfig");
      if (options.reasoningTokens().isPresent()
          || options.reasoning().equals(ModelOptions.NO_REASONING)) {
        thinking.put("thinkingBudget", options.reasoningTokens().orElse(0));
      } else {
        thinking.put("thinkingLevel", options.reasoning());
      }
    }
    if (options.maxOutputTokens() != null) {
      body.withObject("generationConfig").put("maxOutputTokens", options.maxOutputTokens());
    }
    if (!chat.tools().isEmpty()) {
      ArrayNode functions = body.putArray("tools").addObject().putArray("functionDeclarations");
      chat.tools().forEach(tool -> functions.add(tool.declaration("parameters")));
    }
    ArrayNode contents = body.putArray("contents");
    for (ChatMessage message : chat.messages()) {
      String role = message instanceof Completion ? "model" : "user";
      ArrayNode parts = contents.addObject().put("role", role).putArray("parts");
      switch (message) {
        case ChatMessage.User(String text) -> parts.add(text(text));
        case Completion said -> parts.addAll(said.echo());
        case ChatMessage.Results(List<ChatMessage.Result> results) ->
            results.forEach(result -> parts.addObject().set("functionResponse", response(result)));
      }
    }
    return new ModelRequest(
        new GeminiCodec(), "/v1beta/models/" + options.model() + ":streamGenerateContent", body);
  }

  private static ObjectNode text(String text) {
    return Json.object().put("text", text);
  }

  private static ObjectNode response(ChatMessage.Result result) {
    ObjectNode response = Json.object().put("name", result.call().name());
    if (!result.call().id().isEmpty()) {
      response.put("id", result.call().id());
    }
    response.putObject("response").put(result.failed() ? "error" : "output", result.output());
    return response;
  }

  @Override
  public Assembler assembler() {
    return new Parts();
  }

  /** Parts are never merged, because a signature must be sent back in the part that carried it. */
  private static final class Parts implements Assembler {
    private final StringBuilder text = new StringBuilder();
    private final List<ToolCall> calls = new ArrayList<>();
    private final List<JsonNode> parts = new ArrayList<>();
    private String finish = "";

    @Override
    public void read(JsonNode event) {
      finish = event.at("/promptFeedback/blockReason").asString(finish);
      finish = event.at("/candidates/0/finishReason").asString(finish);
      for (JsonNode part : event.at("/candidates/0/content/parts")) {
        JsonNode call = part.path("functionCall");
        if (call.isObject()) {
          ToolCall named = GeminiCodec.toolCall(call);
          calls.add(new ToolCall(call.path("id").asString(""), named.name(), named.input()));
        } else if (!part.path("thought").asBoolean(false)) {
          text.append(part.path("text").asString(""));
        }
        if (!part.equals(text(""))) {
          parts.add(part);
        }
      }
    }

    @Override
    public Completion completion() {

      List<JsonNode> echo = parts.isEmpty() ? List.of(text(Completion.NOTHING)) : parts;
      return new Completion(text.toString(), calls, Completion.Stop.of(finish), echo);
    }
  }
}
