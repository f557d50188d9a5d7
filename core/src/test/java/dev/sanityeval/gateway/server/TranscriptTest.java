package dev.sanityeval.gateway.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.domain.trace.TranscriptLine;
import dev.sanityeval.support.config.Protocol;
import dev.sanityeval.testing.GatewayProjectTest;
import dev.sanityeval.testing.MockServer;
import dev.sanityeval.testing.ScriptedProvider;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TranscriptTest extends GatewayProjectTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ANTHROPIC | /v1/messages                                   | true
          ANTHROPIC | /v1/messages                                   | false
          OPENAI    | /v1/responses                                  | true
          OPENAI    | /v1/responses                                  | false
          OPENAI    | /v1/chat/completions                           | true
          OPENAI    | /v1/chat/completions                           | false
          GOOGLE    | /v1beta/models/m:streamGenerateContent?alt=sse | true
          GOOGLE    | /v1beta/models/m:generateContent               | false
          """)
  void anAnswerKeepsItsCallsAndTheRedactedStartAndEndOfItsText(
      Protocol protocol, String path, boolean stream) throws IOException {
    String said = ScriptedProvider.KEY + "a".repeat(100_000) + "z".repeat(100_000);
    String script = "turns: [shell: ls, say: %s]".formatted(said);
    try (MockServer provider = new MockServer(ScriptedProvider.playing(script))) {
      String body = "{\"model\": \"m\", \"stream\": %s}".formatted(stream);
      client(
          provider.url(), protocol, "post '%s' '%s' >/dev/null\n".formatted(path, body).repeat(2));
      project.eval("client", "").exits(0);
    }

    List<TranscriptLine> lines =
        TranscriptLine.parse(project.read("out/shell-add/" + TranscriptLine.FILE));
    TranscriptLine answer = lines.getLast();
    assertThat(answer.text())
        .isEqualTo(
            "[redacted]" + "a".repeat(15_990) + "\n[168010 characters cut]\n" + "z".repeat(16_000));
    assertThat(answer.cut()).isTrue();
    assertThat(lines.getFirst().answer().calls())
        .singleElement()
        .satisfies(call -> assertThat(call.input().toString()).contains("ls"));
  }
}
