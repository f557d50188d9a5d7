package dev.sanityeval.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.testing.GatewayProjectTest;
import dev.sanityeval.testing.MockServer;
import dev.sanityeval.testing.ScriptedProvider;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NativeAgentTest extends GatewayProjectTest {
  private static final String SOLVING =
      """
      turns:
        - read: add.sh
        - write: {path: add.sh, content: "add() { echo $(($1 + $2)); }\\n"}
        - shell: sh run.sh
        - say: It adds.
      """;

  @Test
  void solvesATaskByAScriptWithNoModelAndNoKey() throws IOException {
    project.write("script.yaml", SOLVING);

    project.eval("native", "--mock script.yaml").exits(0);

    assertThat(text(trial(0), "/status")).isEqualTo("pass");
    assertThat(text(trial(0), "/isolation/network")).isEqualTo("none");
    assertThat(project.trace("add"))
        .map(line -> text(line, "/tool"))
        .containsExactly("Read", "Write", "Bash");
    assertThat(log("agent")).endsWith("It adds.\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"anthropic", "openai", "google"})
  void solvesATaskThroughAProvider(String provider) throws IOException {
    try (MockServer server = new MockServer(ScriptedProvider.playing(SOLVING))) {
      ScriptedProvider.connect(project, server.url());

      project.eval("native", "--model " + provider + "/m").exits(0);

      assertThat(text(trial(0), "/status")).isEqualTo("pass");
      assertThat(server.requests).hasSize(4);
    }
  }
}
