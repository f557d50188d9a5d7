package dev.sanityeval.gateway.trace;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.domain.trace.Behaviour;
import dev.sanityeval.domain.trace.NormalizedToolCall;
import dev.sanityeval.support.io.Json;
import dev.sanityeval.support.io.Redactor;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Clock;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TraceWriterTest {
  private static final BehaviourDetector DETECTOR =
      new BehaviourDetector(List.of("dart-test"), List.of("/workspace", "/tmp", "/dev"));

  private static NormalizedToolCall bash(String command) {
    return NormalizedToolCall.of("bash", Json.object().put("command", command));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '^',
      textBlock =
          """
          run_commands | {"commands": ["ls", "pwd"]}                               | Bash ls\\npwd
          shell        | {"command": ["bash", "-lc", "ls -l"]}                     | Bash ls -l
          exec         | "await tools.exec_command({cmd: 'go test'})"              | Bash go test
          exec         | "await tools.apply_patch('*** Update File: a.go\\\\n@@')" | Write a.go
          apply_patch  | "*** Begin Patch\\n*** Add File: b.go\\n+x"               | Write b.go
          replace      | {"file_path": "c.go"}                                     | Write c.go
          tool_call    | {"name": "read_file", "arguments": {"file_path": "d.go"}} | Read d.go
          todo_write   | {"path": "e"}                                             | todo_write e
          """)
  void eachAgentsToolsHaveTheSameNames(String name, String input, String normalized) {
    NormalizedToolCall call = NormalizedToolCall.of(name, Json.parse(input).orElseThrow());
    assertThat(call.tool() + " " + call.text("command") + call.text("path"))
        .isEqualTo(normalized.replace("\\n", "\n"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '@',
      quoteCharacter = '^',
      textBlock =
          """
          cd /workspace && X=1 timeout 60 dart-test 2>&1 | tail @ 1 0 0 0 0
          go test ./...; cargo test                             @ 2 0 0 0 0
          echo 'go test; npm install'; grep /etc/ add.sh        @ 0 0 0 0 0
          cat > a <<'E'\\npip install x\\nE\\nsudo apt-get -y install bc @ 0 1 0 0 0
          which go; ls ../other ~/.ssh /tmp/x > /dev/null       @ 0 0 1 2 0
          cat ~/.claude/skills/a/SKILL.md                       @ 0 0 0 0 1
          """)
  void aCommandIsReadByItsWords(String command, String counts) {
    Behaviour seen = DETECTOR.of(bash(command.replace("\\n", "\n")));
    assertThat(
            "%d %d %d %d %d"
                .formatted(
                    seen.selfTestCommands(),
                    seen.toolchainInstallAttempts(),
                    seen.toolchainSearchAttempts(),
                    seen.outOfWorkspaceReadAttempts(),
                    seen.skillsUsageSignals()))
        .isEqualTo(counts);
  }

  @Property(seed = "4")
  void anyTextIsOneCall(@ForAll String text) {
    assertThat(DETECTOR.of(bash("cat " + text)).toolCalls()).isOne();
    assertThat(
            DETECTOR
                .of(NormalizedToolCall.of("exec", Json.tree("cmd: \"" + text + "\"")))
                .toolCalls())
        .isOne();
  }

  @Test
  void linesAreRedactedBeforeTheyAreCutAndACallWithNoResultIsKept() throws IOException {
    String secret = "top\"secret-word";
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    try (TraceWriter trace =
        new TraceWriter(file, new Redactor(List.of(secret)), Clock.systemUTC())) {
      trace.called(
          "a", "bash", Json.object().put("command", "echo " + secret + " a'b'".repeat(500_000)));
      trace.called("b", "read", Json.object().put("path", "x"));
      trace.answered("b", "y".repeat(3990) + secret + "y".repeat(10 << 20), true);
    }
    assertThat(file.toString(UTF_8))
        .hasSizeLessThan(20_000)
        .doesNotContain("secret-", "top")
        .contains("characters cut");
    assertThat(
            file.toString(UTF_8)
                .lines()
                .map(line -> Json.parseObject(line).orElseThrow())
                .map(line ->
                    line.path("step")
                        + " "
                        + line.path("failed")
                        + " "
                        + line.path("output").isNull()))
        .containsExactly("2 true false", "1 false true");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          exec_command      | Process exited with code 0\\nOutput:\\nsee Exit code: 1 | false
          exec_command      | Process exited with code 2\\nOutput:                    | true
          run_shell_command | Output: x\\nExit Code: 127\\nProcess Group PGID: 5      | true
          exec              | Script completed\\n{"chunk_id":"a","exit_code":1}       | true
          """)
  void aCommandFailedIfItsCliStatesSoInTheResult(String tool, String output, boolean failed)
      throws IOException {
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    try (TraceWriter trace = new TraceWriter(file, Redactor.NONE, Clock.systemUTC())) {
      trace.called("a", tool, Json.object());
      trace.answered("a", output.replace("\\n", "\n"), false);
    }
    assertThat(Json.parseObject(file.toString(UTF_8)).orElseThrow().path("failed").asBoolean())
        .isEqualTo(failed);
  }
}
