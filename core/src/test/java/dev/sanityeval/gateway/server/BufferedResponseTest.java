package dev.sanityeval.gateway.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.gateway.llm.ResponseToolCalls;
import dev.sanityeval.support.config.Api;
import dev.sanityeval.testing.ManualTicker;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BufferedResponseTest {
  private static final String TEXT = delta("\"content\":\"Let me see.\"");

  /** Two calls whose arguments come in pieces, interleaved. */
  private static final String CALLS =
      piece(
              0,
              "\"id\":\"a\",\"function\":{\"name\":\"bash\",\"arguments\":\"{\\\"command\\\":\\\"git \"}")
          + piece(
              1, "\"id\":\"b\",\"function\":{\"name\":\"read\",\"arguments\":\"{\\\"path\\\":\"}")
          + piece(0, "\"function\":{\"arguments\":\"push\\\"}\"}")
          + piece(1, "\"function\":{\"arguments\":\"\\\"é\\\"}\"}")
          + "data: [DONE]\n\n";

  private final ByteArrayOutputStream agent = new ByteArrayOutputStream();
  private final List<String> checked = new ArrayList<>();

  private static String delta(String fields) {
    return "data: {\"choices\":[{\"delta\":{" + fields + "}}]}\n\n";
  }

  private static String piece(int index, String fields) {
    return delta("\"tool_calls\":[{\"index\":" + index + "," + fields + "}]");
  }

  private void check(ResponseToolCalls.Found found) {
    checked.add(found.call().input().toString());
    if (found.call().name().equals("bash")) {
      found.rename("refused");
    }
  }

  @Property(seed = "7", tries = 100)
  void textPassesAtOnceAndToolCallsWaitForTheCheckHoweverTheBytesAreSplit(
      @ForAll @IntRange(min = 1, max = 200) int size, @ForAll boolean crlf) throws IOException {
    agent.reset();
    checked.clear();
    byte[] stream = (TEXT + CALLS).replace("\n", crlf ? "\r\n" : "\n").getBytes(UTF_8);
    BufferedResponse answer = new BufferedResponse(Api.CHAT, agent, this::check, () -> 0);
    for (int at = 0; at < stream.length; at += size) {
      answer.write(stream, at, Math.min(size, stream.length - at));
    }
    assertThat(agent.toString(UTF_8)).isEqualTo(TEXT);

    answer.close();

    assertThat(checked).containsExactly("{\"command\":\"git push\"}", "{\"path\":\"é\"}");
    assertThat(agent.toString(UTF_8)).isEqualTo(TEXT + CALLS.replace("bash", "refused"));
  }

  @ParameterizedTest
  @CsvSource({
    "CHAT, 10, ''",
    "CHAT, 11, ': held'",
    "MESSAGES, 11, 'event: ping'",
    "GEMINI, 11, ''"
  })
  void aKeepAliveIsSentAfterTenQuietSeconds(Api api, int seconds, String firstLine)
      throws IOException {
    ManualTicker ticker = new ManualTicker();
    BufferedResponse response = new BufferedResponse(api, agent, this::check, ticker);
    response.write(TEXT.getBytes(UTF_8));
    agent.reset();
    ticker.advance(Duration.ofSeconds(seconds));
    response.write("data: {".getBytes(UTF_8));
    assertThat(agent.toString(UTF_8).lines().findFirst().orElse("")).isEqualTo(firstLine);
  }
}
