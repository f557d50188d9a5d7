package dev.sanityeval.gateway.llm;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.domain.usage.Tokens;
import dev.sanityeval.support.config.Api;
import dev.sanityeval.support.io.Json;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class StreamProgressTest {
  /** Each event comes three times. One that opens a response is progress the first time. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          MESSAGES  | 0 | {"type":"ping"}
          MESSAGES  | 1 | {"type":"message_start","message":{"id":"a"}}
          MESSAGES  | 1 | {"type":"content_block_delta","index":1,"delta":{"type":"text_delta","text":""}}
          MESSAGES  | 3 | {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":" "}}
          MESSAGES  | 3 | {"type":"content_block_delta","delta":{"type":"thinking_delta","thinking":"So"}}
          MESSAGES  | 3 | {"type":"content_block_start","content_block":{"type":"thinking"}}
          CHAT      | 1 | {"id":"a","choices":[]}
          CHAT      | 1 | {"id":"a","choices":[{"index":0,"delta":{"role":"assistant","content":""},"finish_reason":null}]}
          CHAT      | 3 | {"choices":[{"delta":{"content":null,"reasoning_content":"So"}}]}
          CHAT      | 3 | {"choices":[{"delta":{"tool_calls":[{"index":0,"function":{"arguments":"{"}}]}}]}
          RESPONSES | 0 | {"type":"keepalive","sequence_number":4}
          RESPONSES | 1 | {"type":"response.in_progress","response":{"id":"a"}}
          RESPONSES | 1 | {"type":"response.output_text.delta","item_id":"a","delta":""}
          RESPONSES | 3 | {"type":"response.reasoning_summary_text.delta","delta":"So"}
          RESPONSES | 3 | {"type":"response.output_item.added","item":{"type":"reasoning"}}
          GEMINI    | 1 | {"modelVersion":"m","candidates":[{"content":{"role":"model","parts":[{"text":"","thought":true}]}}]}
          GEMINI    | 3 | {"candidates":[{"content":{"parts":[{"text":"So","thought":true}]}}]}
          """)
  void onlyOutputIsProgressEveryTime(Api api, int progressEvents, String event) throws IOException {
    StreamProgress progress = read(api, (": comment\n\ndata: " + event + "\n\n").repeat(3));

    assertThat(progress.events()).isEqualTo(progressEvents);
    assertThat(progress.hasOutput()).isEqualTo(progressEvents == 3);
    assertThat(progress.endedTurn()).isFalse();
  }

  @ParameterizedTest
  @EnumSource(Api.class)
  void aWholeAnswerIsOutputAndEndsTheTurn(Api api) throws IOException {
    ApiCodec codec = ApiCodec.of(api);
    AssistantMessage answer = new AssistantMessage(1, "Done.", List.of(), Tokens.NONE);
    for (boolean stream : List.of(false, true)) {
      String path = "/v1/models/m:" + (stream ? "streamGenerateContent" : "generateContent");
      ModelRequest request = new ModelRequest(codec, path, Json.object().put("stream", stream));

      StreamProgress progress = read(api, codec.render(answer, request).body());

      assertThat(List.of(progress.hasOutput(), progress.endedTurn())).containsOnly(true);
    }
  }

  private static StreamProgress read(Api api, String body) throws IOException {
    StreamProgress progress = new StreamProgress(api);
    ResponseDecoder decoder = new ResponseDecoder(ApiCodec.of(api), progress);
    byte[] bytes = body.getBytes(UTF_8);
    decoder.accept(bytes, bytes.length);
    decoder.finish();
    return progress;
  }
}
