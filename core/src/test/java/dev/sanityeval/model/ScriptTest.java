package dev.sanityeval.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sanityeval.problem.InputException;
import dev.sanityeval.storage.Json;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

class ScriptTest {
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
    assertThat(Script.parse(SCRIPT, "s.yaml").turns())
        .containsExactly(
            new Turn.ReadFile("src/date.ts"),
            new Turn.WriteFile("out.txt", "hi"),
            new Turn.RunShell("npm test"),
            new Turn.RunShell("npm test"),
            new Turn.Fail(429),
            new Turn.Say("Done."));
  }

  @Test
  void givesEveryFaultWithItsLine() {
    assertThatThrownBy(() ->
            Script.parse(
                "turns:\n- shel: ls\n- error: 200\n- write: {path: a}\n- say: [a]\n- {say: a, say: b}\n",
                "s.yaml"))
        .hasMessageContainingAll(
            "s.yaml:2: unknown key \"shel\". Did you mean \"shell\"?",
            "s.yaml:3: error must be",
            "s.yaml:4: write needs",
            "s.yaml:5: say must be text",
            "s.yaml:6: say is given twice");
    assertThatThrownBy(() -> Script.parse("turns: " + "[".repeat(100_000), "s.yaml"))
        .hasMessageContaining("nested deeper");
  }

  @Property(seed = "8")
  void aDamagedScriptIsReadOrRefusedByName(@ForAll String junk, @ForAll int position) {
    int at = Math.floorMod(position, SCRIPT.length());
    try {
      assertThat(
              Script.parse(SCRIPT.substring(0, at) + junk + SCRIPT.substring(at), "s.yaml").turns())
          .isNotEmpty();
    } catch (InputException e) {
      assertThat(e.problems()).allMatch(problem -> problem.startsWith("s.yaml"));
    }
  }

  @Test
  void aCallUsesTheNamesOfTheToolsOnOfferAndASideRequestTakesNoTurn() {
    Playback playback = new Playback(Script.parse(SCRIPT, "s.yaml"), "/workspace");
    ObjectNode body =
        Json.parseStrictly(
                """
                {"tools": [{"name": "read", "input_schema": {"properties": {"filePath": {}}}},
                           {"name": "write", "input_schema": {"properties": {"path": {}, "content": {}}}}]}
                """)
            .orElseThrow();
    ModelRequest request = new ModelRequest(new Messages(), "/v1/messages", body);
    assertThat(playback.answer(request).body())
        .contains("\"name\":\"read\",\"input\":{\"filePath\":\"/workspace/src/date.ts\"}");
    assertThat(
            playback.answer(new ModelRequest(new Messages(), "/v1/messages", Json.object())).body())
        .contains("Done.");
    assertThat(playback.answer(request).body())
        .contains("{\"content\":\"hi\",\"path\":\"/workspace/out.txt\"}");
  }
}
