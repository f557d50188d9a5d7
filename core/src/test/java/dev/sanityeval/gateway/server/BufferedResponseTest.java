package dev.sanityeval.gateway.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.gateway.llm.ResponseToolCalls;
import dev.sanityeval.support.config.Api;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class BufferedResponseTest {
  private static final String WORDS = delta("\"content\":\"Let me see.\"");

  /** Two calls whose arguments come in pieces, turn about. */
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
  private final List<String> judged = new ArrayList<>();

  private static String delta(String fields) {
    return "data: {\"choices\":[{\"delta\":{" + fields + "}}]}\n\n";
  }

  private static String piece(int index, String fields) {
    return delta("\"tool_calls\":[{\"index\":" + index + "," + fields + "}]");
  }

  private void judge(ResponseToolCalls.Found found) {
    judged.add(found.call().input().toString());
    if (found.call().name().equals("bash")) {
      found.rename("refused");
    }
  }

  @Property(seed = "7", tries = 100)
  void wordsPassAtOnceAndCallsWaitToBeJudgedHoweverTheBytesAreCut(
      @ForAll @IntRange(min = 1, max = 200) int size, @ForAll boolean crlf) throws IOException {
    agent.reset();
    judged.clear();
    byte[] stream = (WORDS + CALLS).replace("\n", crlf ? "\r\n" : "\n").getBytes(UTF_8);
    BufferedResponse answer = new BufferedResponse(Api.CHAT, agent, this::judge);
    for (int at = 0; at < stream.length; at += size) {
      answer.write(stream, at, Math.min(size, stream.length - at));
    }
    assertThat(agent.toString(UTF_8)).isEqualTo(WORDS);

    answer.close();

    assertThat(judged).containsExactly("{\"command\":\"git push\"}", "{\"path\":\"é\"}");
    assertThat(agent.toString(UTF_8)).isEqualTo(WORDS + CALLS.replace("bash", "refused"));
  }
}
