package dev.sanityeval.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import dev.sanityeval.gateway.llm.ModelRequest;
import dev.sanityeval.support.config.Api;
import java.io.IOException;

/** The ways in which a provider fails a request, in every API. */
public final class MisbehavingProvider {
  /** What {@link #fail} reports as the input of a Messages stream that it does not finish. */
  public static final int OPENING_TOKENS = 100;

  private static final String SSE = "text/event-stream";

  private MisbehavingProvider() {}

  /**
   * @param how an HTTP status; or, after the stream's opening event, {@code cut}, {@code error}, or
   *     {@code stall} for keep-alives until the client leaves
   */
  public static void fail(String how, ModelRequest request, HttpExchange exchange)
      throws IOException, InterruptedException {
    Api api = request.codec().api();
    switch (how) {
      case "cut" -> MockServer.send(exchange, 200, SSE, opening(api));
      case "error" ->
          MockServer.send(
              exchange, 200, SSE, opening(api) + data("{'error': {'type': 'overloaded_error'}}"));
      case "stall" -> {
        MockServer.send(exchange, 200, SSE, opening(api));
        while (true) {
          Thread.sleep(100);
          exchange.getResponseBody().write(keepAlives(api).getBytes(UTF_8));
          exchange.getResponseBody().flush();
        }
      }
      default ->
          MockServer.send(exchange, request.codec().error(Integer.parseInt(how), "It failed."));
    }
  }

  private static String opening(Api api) {
    return data(
        switch (api) {
          case MESSAGES ->
              "{'type': 'message_start', 'message': {'usage': {'input_tokens': %d}}}"
                  .formatted(OPENING_TOKENS);
          case CHAT -> "{'choices': [{'delta': {'role': 'assistant'}}]}";
          case RESPONSES -> "{'type': 'response.created', 'response': {}}";
          case GEMINI -> "{'candidates': [{'content': {'role': 'model'}}]}";
        });
  }

  private static String keepAlives(Api api) {
    return ": comment\n\n"
        + switch (api) {
          case MESSAGES ->
              data("{'type': 'ping'}")
                  + data("{'type': 'content_block_delta', 'delta': {'text': ''}}");
          case CHAT -> data("{'choices': [{'delta': {'content': ''}}]}");
          case RESPONSES ->
              data("{'type': 'keepalive'}")
                  + data("{'type': 'response.in_progress', 'response': {}}");
          case GEMINI -> data("{'candidates': [{'content': {'parts': [{'text': ''}]}}]}");
        };
  }

  private static String data(String json) {
    return "data: " + json.replace('\'', '"') + "\n\n";
  }
}
