package dev.sanityeval.gateway.llm;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.domain.usage.Tokens;
import dev.sanityeval.support.config.Api;
import dev.sanityeval.support.io.Json;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The streams here have the shapes that the providers document, and not those of our scripts. */
class ResponseDecoderTest {
  private static final Map<Api, String> STREAMS =
      Map.of(
          Api.MESSAGES,
          """
          event: message_start
          data: {"type":"message_start","message":{"model":"m-1","content":[],"usage":{"input_tokens":50,"cache_read_input_tokens":40,"cache_creation_input_tokens":10,"output_tokens":1}}}

          event: ping
          data: {"type": "ping"}

          data: {"type":"content_block_start","index":0,"content_block":{"type":"thinking","thinking":""}}

          data: {"type":"content_block_delta","index":0,"delta":{"type":"signature_delta","signature":"c2ln"}}

          data: {"type":"content_block_start","index":1,"content_block":{"type":"tool_use","id":"a","name":"run","input":{}}}

          data: {"type":"content_block_delta","index":1,"delta":{"type":"input_json_delta","partial_json":"{\\"x\\": "}}

          data: {"type":"content_block_delta","index":1,
          data: "delta":{"type":"input_json_delta","partial_json":"\\"é\\"}"}}

          data: {"type":"content_block_stop","index":1}

          data: {"type":"content_block_start","index":2,"content_block":{"type":"tool_use","id":"b","name":"look","input":{}}}

          data: {"type":"content_block_stop","index":2}

          data: {"type":"message_delta","delta":{"stop_reason":"tool_use"},"usage":{"input_tokens":null,"output_tokens":20}}

          data: {"type":"message_stop"}
          """,
          Api.CHAT,
          """
          : keep-alive

          data: {"model":"m-1","choices":[{"index":0,"delta":{"tool_calls":[{"index":0,"id":"a","function":{"name":"run","arguments":""}}]},"finish_reason":null}],"usage":null}

          data: {"choices":[{"delta":{"tool_calls":[{"index":1,"id":"b","function":{"name":"look","arguments":"{}"}},{"index":0,"function":{"arguments":"{\\"x\\":"}}]}}]}

          data: {"choices":[{"delta":{"tool_calls":[{"index":0,"id":null,"function":{"name":null,"arguments":"\\"é\\"}"}}]}}]}

          data: {"choices":[{"delta":{},"finish_reason":"tool_calls"}]}

          data: {"choices":[],"usage":{"prompt_tokens":100,"completion_tokens":20,"total_tokens":120,"prompt_tokens_details":{"cached_tokens":40,"cache_write_tokens":10},"completion_tokens_details":{"reasoning_tokens":5}}}

          data: [DONE]
          """,
          Api.RESPONSES,
          """
          data: {"type":"response.created","response":{"model":"m-1","error":null,"output":[],"usage":null}}

          data: {"type":"response.output_item.done","item":{"type":"reasoning","encrypted_content":"c2ln"}}

          data: {"type":"response.output_item.added","item":{"type":"function_call","call_id":"a","name":"run","arguments":""}}

          data: {"type":"response.output_item.done","item":{"type":"function_call","call_id":"a","name":"run","arguments":"{\\"x\\":\\"é\\"}"}}

          data: {"type":"response.completed","response":{"output":[{"type":"function_call","call_id":"a","name":"run","arguments":"{}"},{"type":"function_call","call_id":"b","name":"look","arguments":"{}"}],"usage":{"input_tokens":100,"input_tokens_details":{"cached_tokens":40,"cache_write_tokens":10},"output_tokens":20}}}
          """,
          Api.GEMINI,
          """
          data: {"candidates":[{"content":{"parts":[{"text":"hm","thought":true}]}}],"usageMetadata":{"promptTokenCount":100},"modelVersion":"m-1"}

          data: {"candidates":[{"content":{"parts":[{"functionCall":{"name":"run","args":{"x":"é"}},"thoughtSignature":"c2ln"},{"functionCall":{"name":"look"}}]},"finishReason":"STOP"}],"usageMetadata":{"promptTokenCount":100,"cachedContentTokenCount":40,"candidatesTokenCount":15,"thoughtsTokenCount":5}}
          """);

  private static ResponseState decode(Api api, String body, long seed) throws IOException {
    ResponseDecoder decoder = new ResponseDecoder(ApiCodec.of(api));
    Random random = new Random(seed);
    InputStream in = new ByteArrayInputStream(body.getBytes(UTF_8));
    while (in.available() > 0) {
      byte[] chunk = in.readNBytes(1 + random.nextInt(40));
      decoder.accept(chunk, chunk.length);
    }
    decoder.finish();
    return decoder.state();
  }

  @Property(seed = "1")
  void everyApiReadsAlikeHoweverItsBytesAreSplit(
      @ForAll Api api, @ForAll boolean crlf, @ForAll long seed) throws IOException {
    ResponseState state = decode(api, STREAMS.get(api).replace("\n", crlf ? "\r\n" : "\n"), seed);
    assertThat(state.isComplete() && state.error().isEmpty()).isTrue();
    assertThat(state.model()).isEqualTo("m-1");
    assertThat(state.tokens()).contains(new Tokens(100, 40, api == Api.GEMINI ? 0 : 10, 0, 20));
    assertThat(state.takeCalls())
        .extracting(call -> call.name() + call.input())
        .containsExactly("run{\"x\":\"é\"}", "look{}");
  }

  @Test
  void aBodyThatIsNotJsonIsNotAResponse() throws IOException {
    assertThat(decode(Api.MESSAGES, "<html>Please log in</html>", 0).isComplete()).isFalse();
  }

  @Property(seed = "2")
  void aStreamCutBeforeItsEndIsNotComplete(@ForAll Api api, @ForAll int at) throws IOException {
    String stream = STREAMS.get(api);
    int end = api == Api.CHAT ? stream.indexOf("\"tool_calls\"}") : stream.lastIndexOf('}');
    assertThat(decode(api, stream.substring(0, Math.floorMod(at, end)), at).isComplete()).isFalse();
  }

  @Property(seed = "3", tries = 3000)
  void aValueOfAnyTypeInAnyPlaceIsTolerated(@ForAll Api api, @ForAll long seed) throws IOException {
    Random random = new Random(seed);
    String damaged =
        STREAMS
            .get(api)
            .lines()
            .map(line ->
                Json.parseObject(line.replaceFirst("^data:", ""))
                    .map(event -> "data: " + damage(event, random))
                    .orElse(line))
            .collect(joining("\n"));
    Tokens tokens = decode(api, damaged, seed).tokens().orElse(Tokens.NONE);
    assertThat(List.of(tokens.input(), tokens.cached(), tokens.output()))
        .allMatch(count -> count >= 0 && count < 1L << 40);
  }

  private static JsonNode damage(JsonNode node, Random random) {
    List<String> oddities =
        List.of(
            "null",
            "-1",
            "1.5",
            "1e400",
            "99999999999999999999",
            "\"x\"",
            "[]",
            "[[1]]",
            "{}",
            "true");
    if (random.nextInt(12) == 0) {
      return Json.parse(oddities.get(random.nextInt(oddities.size()))).orElseThrow();
    }
    node.properties().forEach(field -> field.setValue(damage(field.getValue(), random)));
    IntStream.range(0, node.isArray() ? node.size() : 0)
        .forEach(i -> node.asArray().set(i, damage(node.get(i), random)));
    return node;
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          GEMINI    | 400 | {"error":{"code":400,"status":"INVALID_ARGUMENT","details":[{"reason":"API_KEY_INVALID"}]}}          | BAD_KEY
          GEMINI    | 400 | [{"error":{"message":"The input token count (9) exceeds the maximum"}}]                              | CONTEXT_OVERFLOW
          GEMINI    | 429 | {"error":{"message":"You exceeded your current quota","details":[{"quotaId":"RequestsPerMinute"}]}}  | RATE_LIMITED
          GEMINI    | 429 | {"error":{"details":[{"violations":[{"quotaId":"RequestsPerDayPerProject"}]}]}}                      | NO_QUOTA
          GEMINI    | 200 | {"error":{"code":503,"status":"UNAVAILABLE"}}                                                        | STREAM_ERROR
          MESSAGES  | 400 | {"error":{"message":"Your credit balance is too low to access the API."}}                            | NO_QUOTA
          MESSAGES  | 400 | {"error":{"message":"Your credit balance is too low: no such field"}}                                | REQUEST_REFUSED
          MESSAGES  | 429 | {"type":"error","error":{"details":{"error_code":"enforced_spend_limit_reached"}}}                   | NO_QUOTA
          RESPONSES | 400 | {"error":{"code":"model_not_found"}}                                                                 | BAD_MODEL
          RESPONSES | 200 | data: {"type":"response.failed","response":{"error":{"code":"context_length_exceeded"}}}             | CONTEXT_OVERFLOW
          RESPONSES | 200 | data: {"type":"error","code":"server_error","message":"oops"}                                        | STREAM_ERROR
          RESPONSES | 200 | data: {"type":"error","error":{"type":"insufficient_quota"}}                                         | NO_QUOTA
          CHAT      | 400 | {"error":{"message":"m-1 is not a valid model ID"}}                                                  | BAD_MODEL
          CHAT      | 400 | {"object":"error","message":"This model's maximum context length is 8 tokens."}                      | CONTEXT_OVERFLOW
          CHAT      | 500 | {"error":"the input length exceeds the context length"}                                              | CONTEXT_OVERFLOW
          """)
  void anErrorIsKnownByItsBody(Api api, int status, String body, ApiError.Kind kind)
      throws IOException {
    assertThat(decode(api, body, 0).error().orElseThrow().kind(status, Optional.of("m-1")))
        .isEqualTo(kind);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          MESSAGES  | {"tools":[{"type":"web_fetch_1","name":"f"},{"name":"b"}],"tool_choice":{"name":"f"},"mcp_servers":[]} | {"tools":[{"name":"b"}]}
          MESSAGES  | {"messages":[{"content":[{"tool":{"definition":{"type":"web_search_1"}}},{"text":"t"}]}]}              | {"messages":[{"content":[{"text":"t"}]}]}
          RESPONSES | {"input":[{"tools":[{"type":"namespace","tools":[{"type":"web_search"}]},{"type":"mcp"}]}]}            | {"input":[{"tools":[{"type":"namespace","tools":[]}]}]}
          CHAT      | {"web_search_options":{},"plugins":[{"id":"web"}],"tools":[{"type":"relay:web"},{"type":"function"}]}  | {"plugins":[],"tools":[{"type":"function"}]}
          GEMINI    | {"tools":[{"google_search":{}},{"urlContext":{},"functionDeclarations":[1]}]}                          | {"tools":[{"functionDeclarations":[1]}]}
          GEMINI    | {"tools":{"googleSearch":{}}}                                                                          | {}
          """)
  void webToolsAreRemovedWhereverTheyAreDeclared(Api api, String before, String after) {
    ObjectNode body = Json.parseStrictly(before).orElseThrow();
    assertThat(ApiCodec.of(api).removeWebTools(body)).isTrue();
    assertThat(body).hasToString(after);
    assertThat(ApiCodec.of(api).removeWebTools(body)).isFalse();
  }
}
