package dev.sanityeval.gateway.llm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.io.Json;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

class MockScriptTest {
  private static final String SCRIPT =
      """
      turns:
        - read: src/date.ts
        - write: {path: out.txt, content: "hi"}
        - &test
          shell: npm test
        - *test
        - error: 429
        - say: Done.
      """;

  @Test
  void readsEveryKindOfTurnAndFollowsAliases() {
    assertThat(MockScript.parse(SCRIPT, "s.yaml").turns())
        .containsExactly(
            new ScriptTurn.ReadFile("src/date.ts"),
            new ScriptTurn.WriteFile("out.txt", "hi"),
            new ScriptTurn.RunShell("npm test"),
            new ScriptTurn.RunShell("npm test"),
            new ScriptTurn.Fail(429),
            new ScriptTurn.Say("Done."));
  }

  @Test
  void reportsEveryErrorWithItsLine() {
    assertThatThrownBy(() ->
            MockScript.parse(
                "turns:\n- shel: ls\n- error: 200\n- write: {path: a}\n- say: [a]\n- {say: a, say: b}\n",
                "s.yaml"))
        .hasMessageContainingAll(
            "s.yaml:2: unknown key \"shel\". Did you mean \"shell\"?",
            "s.yaml:3: error must be",
            "s.yaml:4: write needs",
            "s.yaml:5: say must be text",
            "s.yaml:6: say is given twice");
    assertThatThrownBy(() -> MockScript.parse("turns: " + "[".repeat(100_000), "s.yaml"))
        .hasMessageContaining("nested deeper");
  }

  @Property(seed = "8")
  void aDamagedScriptIsReadOrRefusedByName(@ForAll String junk, @ForAll int position) {
    int at = Math.floorMod(position, SCRIPT.length());
    try {
      assertThat(
              MockScript.parse(SCRIPT.substring(0, at) + junk + SCRIPT.substring(at), "s.yaml")
                  .turns())
          .isNotEmpty();
    } catch (InputException e) {
      assertThat(e.problems()).allMatch(problem -> problem.startsWith("s.yaml"));
    }
  }

  @Test
  void aCallUsesTheNamesOfTheToolsOnOfferAndASideRequestTakesNoTurn() {
    ScriptPlayer playback = new ScriptPlayer(MockScript.parse(SCRIPT, "s.yaml"), "/workspace");
    ObjectNode body =
        Json.parseStrictly(
                """
                {"tools": [{"name": "read", "input_schema": {"properties": {"filePath": {}}}},
                           {"name": "write", "input_schema": {"properties": {"path": {}, "content": {}}}}]}
                """)
            .orElseThrow();
    ModelRequest request = new ModelRequest(new AnthropicMessagesCodec(), "/v1/messages", body);
    assertThat(playback.answer(request).body())
        .contains("\"name\":\"read\",\"input\":{\"filePath\":\"/workspace/src/date.ts\"}");
    assertThat(
            playback
                .answer(
                    new ModelRequest(new AnthropicMessagesCodec(), "/v1/messages", Json.object()))
                .body())
        .contains("Done.");
    assertThat(playback.answer(request).body())
        .contains("{\"content\":\"hi\",\"path\":\"/workspace/out.txt\"}");
  }
}
