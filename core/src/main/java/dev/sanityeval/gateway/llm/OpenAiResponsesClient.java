package dev.sanityeval.gateway.llm;

import dev.sanityeval.support.io.Json;
import java.util.ArrayList;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** A client of OpenAI's Responses API. It tells the provider not to store responses. */
final class OpenAiResponsesClient implements ApiClient {
  @Override
  public ModelRequest request(ChatRequest chat) {
    ModelOptions options = chat.options();
    ObjectNode body = Json.object().put("model", options.model()).put("stream", true);
    body.put("store", false).put("instructions", chat.system());
    // Models that predate reasoning reject this field.
    if (!options.model().matches("(chat)?gpt-[34].*")) {
      body.putArray("include").add("reasoning.encrypted_content");
    }
    if (options.reasoning() != null) {
      body.putObject("reasoning").put("effort", options.reasoning());
    }
    if (options.maxOutputTokens() != null) {
      body.put("max_output_tokens", options.maxOutputTokens());
    }
    for (ToolSpec tool : chat.tools()) {
      // In strict mode every argument of a tool would be required.
      body.withArray("tools")
          .add(tool.declaration("parameters").put("type", "function").put("strict", false));
    }
    ArrayNode input = body.putArray("input");
    for (ChatMessage message : chat.messages()) {
      switch (message) {
        case ChatMessage.User(String text) ->
            input.addObject().put("role", "user").put("content", text);
        case Completion said -> input.addAll(said.echo());
        case ChatMessage.Results(List<ChatMessage.Result> results) ->
            results.forEach(result ->
                input
                    .addObject()
                    .put("type", "function_call_output")
                    .put("call_id", result.call().id())
                    .put("output", result.output()));
      }
    }
    return new ModelRequest(new OpenAiResponsesCodec(), "/v1/responses", body);
  }

  @Override
  public Assembler assembler() {
    return new Items();
  }

  private static final class Items implements Assembler {
    private final List<JsonNode> streamed = new ArrayList<>();
    private JsonNode response = Json.object();

    @Override
    public void read(JsonNode event) {
      if (event.path("type").asString("").equals("response.output_item.done")) {
        streamed.add(event.path("item"));
      } else if (event.has("response") || event.has("output")) {
        response = event.has("response") ? event.path("response") : event;
      }
    }

    @Override
    public Completion completion() {
      // A server that does not stream has its items only in the whole response.
      JsonNode output = response.path("output");
      List<JsonNode> items =
          streamed.size() >= output.size() ? streamed : output.valueStream().toList();
      StringBuilder text = new StringBuilder();
      List<ToolCall> calls = new ArrayList<>();
      List<JsonNode> echo = new ArrayList<>();
      for (JsonNode item : items) {
        String type = item.path("type").asString("");
        if (type.equals("function_call")) {
          String arguments = item.path("arguments").asString("");
          calls.add(
              ToolCall.parse(
                  item.path("call_id").asString(""), item.path("name").asString(""), arguments));
          echo.add(item.asObject().deepCopy().put("arguments", ToolCall.echoOf(arguments)));
        } else if (type.equals("message")) {
          text.append(text.isEmpty() ? "" : "\n");
          item.path("content")
              .forEach(part ->
                  text.append(part.path("text").asString(part.path("refusal").asString(""))));
          echo.add(item);
        } else if (item.hasNonNull("encrypted_content") || !item.path("content").isEmpty()) {
          // Reasoning with only an id is dropped: the provider has no stored copy to look up.
          echo.add(item);
        }
      }
      // The API rejects reasoning that is not followed by another item.
      while (!echo.isEmpty() && echo.getLast().path("type").asString("").equals("reasoning")) {
        echo.removeLast();
      }
      String reason = response.at("/incomplete_details/reason").asString("");
      return new Completion(text.toString(), calls, Completion.Stop.of(reason), echo);
    }
  }
}
