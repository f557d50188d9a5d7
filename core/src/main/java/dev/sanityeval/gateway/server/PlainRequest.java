package dev.sanityeval.gateway.server;

import dev.sanityeval.gateway.llm.ApiClient;
import dev.sanityeval.gateway.llm.ChatMessage;
import dev.sanityeval.gateway.llm.ChatRequest;
import dev.sanityeval.gateway.llm.ModelOptions;
import dev.sanityeval.gateway.llm.ModelRequest;
import dev.sanityeval.support.config.Api;
import java.util.List;
import org.eclipse.jetty.http.HttpFields;
import org.jspecify.annotations.Nullable;

/**
 * The harness's own smallest request to a model. It goes the way of a request that was answered,
 * because an agent could pick an API that the provider lacks.
 *
 * @param answeredPath the path of that request
 * @param answeredHeaders its headers
 */
record PlainRequest(Api api, String answeredPath, HttpFields answeredHeaders) {
  /** The Responses API refuses a lower limit. */
  private static final int MAX_OUTPUT_TOKENS = 16;

  /** A request, and what is sent with it. */
  record Form(ModelRequest request, HttpFields headers, String query) {
    static Form of(ModelRequest request, Caller caller) {
      return new Form(request, HttpFields.build(caller.headers()).asImmutable(), caller.query());
    }
  }

  static PlainRequest like(ModelRequest answered, Caller caller) {
    return new PlainRequest(
        answered.codec().api(), answered.path(), HttpFields.build(caller.headers()).asImmutable());
  }

  /** Has nothing that the agent chose. */
  Form bare(String model) {
    return form(model, MAX_OUTPUT_TOKENS, HttpFields.build().put("user-agent", "sanity-eval"));
  }

  /**
   * For a provider that refuses the bare form. Some need a header of the agent's, and some reject
   * the name of the output limit.
   */
  Form lenient(String model) {
    Integer limit = api == Api.MESSAGES ? MAX_OUTPUT_TOKENS : null;
    return form(model, limit, HttpFields.build(answeredHeaders));
  }

  private Form form(String model, @Nullable Integer limit, HttpFields.Mutable headers) {
    ApiClient client = ApiClient.of(api);
    client.headers().forEach(headers::put);
    headers.put("content-type", "application/json");
    ModelRequest request =
        client.request(
            new ChatRequest(
                new ModelOptions(api, model, null, limit),
                "Answer in one word.",
                List.of(),
                List.of(new ChatMessage.User("Say OK."))));
    // Only Gemini has several versions in its paths.
    String version = answeredPath.substring(0, answeredPath.indexOf('/', 1));
    String path = version + request.path().substring(request.path().indexOf('/', 1));
    return new Form(
        new ModelRequest(request.codec(), path, request.body()), headers, client.query());
  }
}
