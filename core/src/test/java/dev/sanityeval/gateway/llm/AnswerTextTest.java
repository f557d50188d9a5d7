package dev.sanityeval.gateway.llm;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.support.config.Api;
import dev.sanityeval.support.io.Excerpt;
import dev.sanityeval.support.io.Redactor;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class AnswerTextTest {
  @Test
  void anthropicsThinkingBlocksEachGetALine() throws IOException {
    String events =
        """
        {"type":"content_block_start","index":0,"content_block":{"type":"thinking","thinking":""}}
        {"type":"content_block_delta","index":0,"delta":{"type":"thinking_delta","thinking":"Fir"}}
        {"type":"content_block_delta","index":0,"delta":{"type":"thinking_delta","thinking":"st"}}
        {"type":"content_block_delta","index":0,"delta":{"type":"signature_delta","signature":"s"}}
        {"type":"content_block_start","index":1,"content_block":{"type":"text","text":"Do"}}
        {"type":"content_block_delta","index":1,"delta":{"type":"text_delta","text":"ne."}}
        {"type":"content_block_start","index":2,"content_block":{"type":"thinking","thinking":"Then"}}
        {"type":"content_block_start","index":3,"content_block":{"type":"tool_use","input":{"text":"x"}}}
        {"type":"content_block_delta","index":3,"delta":{"type":"input_json_delta","partial_json":"{"}}
        """;
    assertThat(read(Api.MESSAGES, events)).containsExactly("Done.", "First\nThen");
  }

  @Test
  void reasoningUnderBothNamesCountsOnceAndARefusalIsText() throws IOException {
    String events =
        """
        {"choices":[{"delta":{"content":null,"reasoning_content":"Fir","reasoning":"Fir"}}]}
        {"choices":[{"delta":{"content":"","reasoning_content":null,"reasoning":"st"}}]}
        {"choices":[{"delta":{"refusal":"No."}}]}
        {"choices":[]}
        """;
    assertThat(read(Api.CHAT, events)).containsExactly("No.", "First");
  }

  @Test
  void anItemCountsOnceWhetherItIsStreamedOrOnlyInTheLastEvent() throws IOException {
    String reasoning =
        "{\"type\":\"reasoning\",\"summary\":[{\"text\":\"First\"},{\"text\":\"Then\"}]}";
    String message = "{\"type\":\"message\",\"content\":[{\"text\":\"Done.\"}]}";
    String done = "{\"type\":\"response.output_item.done\",\"item\":%s}\n";
    String last =
        "{\"type\":\"response.completed\",\"response\":{\"output\":[%s,%s]}}\n"
            .formatted(reasoning, message);
    for (String streamed :
        List.of("", done.formatted(message), done.formatted(reasoning) + done.formatted(message))) {
      assertThat(read(Api.RESPONSES, streamed + last)).containsExactly("Done.", "First\nThen");
    }
  }

  @Test
  void geminisThoughtsAreNotItsText() throws IOException {
    String events =
        """
        {"candidates":[{"content":{"parts":[{"text":"First","thought":true},{"text":"Do"}]}}]}
        {"candidates":[{"content":{"parts":[{"text":"Then","thought":true},{"text":"ne."}]}}]}
        {"candidates":[{"content":{"parts":[{"functionCall":{"name":"f","args":{"text":"x"}}}]}}]}
        """;
    assertThat(read(Api.GEMINI, events)).containsExactly("Done.", "First\nThen");
  }

  private static List<String> read(Api api, String events) throws IOException {
    AnswerText answer =
        new AnswerText(api, new Excerpt(100, Redactor.NONE), new Excerpt(100, Redactor.NONE));
    byte[] bytes =
        events.lines().map(line -> "data: " + line + "\n\n").collect(joining()).getBytes(UTF_8);
    new ResponseDecoder(ApiCodec.of(api), answer).accept(bytes, bytes.length);
    return List.of(answer.text().finish(), answer.reasoning().finish());
  }
}
