package dev.sanityeval.agent.nativeloop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.gateway.llm.ApiCodec;
import dev.sanityeval.gateway.llm.ToolResult;
import dev.sanityeval.support.config.Api;
import dev.sanityeval.support.io.Json;
import dev.sanityeval.testing.MockServer;
import dev.sanityeval.testing.NativeProjectTest;
import dev.sanityeval.testing.ScriptedProvider;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Bash, Read, Write and Edit, as the model meets them. */
class NativeToolsTest extends NativeProjectTest {
  @Test
  void filesAreWrittenReadAndEditedByteForByte() throws IOException {
    List<String> told =
        outputs(
            """
            - write: {path: "-new/it's $HOME.txt", content: "a\\\\n 'é' 中\\r\\n%s `x`\\r\\nlast"}
            - edit: {path: "-new/it's $HOME.txt", old: "`x`\\nlast", new: "$1\\nend"}
            - read: "-new/it's $HOME.txt"
            - shell: od -An -c ./-new/* | tr -d ' \\n' | tail -c 24
            """
                + call("Read", "{file_path: \"-new/it's $HOME.txt\", offset: '2', limit: 1}"));

    assertThat(told.get(2)).isEqualTo("1\ta\\n 'é' 中\n2\t%s $1\n3\tend\n");
    assertThat(told.get(3)).endsWith("\\r\\n%s$1\\r\\nend");
    assertThat(told.get(4)).isEqualTo("2\t%s $1\n(there is more; read on with offset 3)");
  }

  @Test
  void aCallThatCannotBeCarriedOutGoesBackAsAnErrorAndTheWorkGoesOn() throws IOException {
    List<JsonNode> trace =
        play(
            "- shell: mkfifo pipe; printf 'a a' > twice; printf '\\0\\377' > binary\n"
                + call("Browse", "{}")
                + call("Bash", "{}")
                + call("Bash", "{command: [ls]}")
                + call("Bash", "{command: ls, cwd: /}")
                + call("Read", "{file_path: add.sh, limit: many}")
                + """
                - read: missing
                - read: /tmp
                - read: pipe
                - read: binary
                - write: {path: pipe, content: x}
                - write: {path: /usr/x, content: x}
                - edit: {path: twice, old: a, new: b}
                - edit: {path: twice, old: c, new: b}
                - edit: {path: binary, old: a, new: b}
                - shell: echo no; exit 3
                """
                + call(
                    "Edit", "{file_path: twice, old_string: a, new_string: b, replace_all: true}")
                + SOLVE,
            "");

    List<String> expected =
        List.of(
            "no tool \"Browse\". The tools are Bash, Read, Write, Edit.",
            "command is missing",
            "command must be a string",
            "no argument \"cwd\"",
            "limit must be a whole number",
            "No such file",
            "Is a directory",
            "Not a regular file",
            "not a text file",
            "Not a regular file",
            "Read-only file system",
            "2 times",
            "old_string is not in",
            "not UTF-8",
            "no\nExit code 3");
    for (int i = 0; i < expected.size(); i++) {
      assertThat(text(trace.get(i + 1), "/output")).contains(expected.get(i));
      assertThat(trace.get(i + 1).path("failed").asBoolean()).isTrue();
    }
    assertThat(text(trace.get(expected.size() + 1), "/output")).startsWith("Made 2 replacements");
    assertThat(text(trial(0), "/status")).isEqualTo("pass");
  }

  @Test
  void whatABackgroundProcessPrintsGetsIntoNoFile() throws IOException {
    List<String> told =
        outputs(
            """
            - shell: seq 20000 > long; (while :; do printf noise; sleep 0.001; done) & echo $! > /tmp/pid
            - edit: {path: long, old: "\\n19999\\n", new: "\\nchanged\\n"}
            - shell: kill $(cat /tmp/pid); seq 20000 | sed 's/^19999$/changed/' | cmp - long && echo same
            """);

    assertThat(told.getLast()).endsWith("same");
  }

  @Test
  void aCommandThatHangsIsEndedAndTheWorkGoesOn() throws IOException {
    List<String> told =
        outputs(call("Bash", "{command: 'echo begun; sleep 100', timeout_seconds: 1}") + SOLVE);

    assertThat(told.getFirst()).startsWith("begun\n").contains("The command timed out");
    assertThat(text(trial(0), "/status")).isEqualTo("pass");
  }

  @Test
  void resultsAreCutAndRedactedBeforeTheModelSeesThem() throws IOException {
    project.write("tasks/shell/add/add.sh", "# " + ScriptedProvider.KEY + "\n");
    String script =
        "turns: [shell: cat add.sh; seq 1000000; cat add.sh, read: add.sh, shell: seq 1000000 > big, read: big]";
    try (MockServer server = new MockServer(ScriptedProvider.playing(script))) {
      provider(server, Api.CHAT);
      project.eval("native", "--model own/m").exits(0);

      List<ToolResult> told = ApiCodec.of(Api.CHAT).toolResults(body(server, 4));
      assertThat(told.get(0).output())
          .startsWith("# [redacted]\n1\n")
          .contains("bytes were cut")
          .endsWith("1000000\n# [redacted]")
          .hasSizeLessThan(31_000);
      assertThat(told.get(1).output()).isEqualTo("1\t# [redacted]\n");
      assertThat(told.get(3).output())
          .endsWith("2000\t2000\n(there is more; read on with offset 2001)");
      assertThat(server.requests).noneMatch(seen -> seen.body().contains(ScriptedProvider.KEY));
    }
  }

  @Test
  void theSandboxHasNoGatewayNoTokenAndNoKey() throws IOException {
    String look =
        "env; cat /proc/net/tcp /proc/net/tcp6 | grep -c ' 0A '; find /run /tmp /var -type s; cat /proc/[0-9]*/comm";
    try (MockServer server =
        new MockServer(ScriptedProvider.playing("turns: [shell: " + Json.compact(look) + "]"))) {
      ScriptedProvider.connect(project, server.url());
      project.eval("native", "--model anthropic/m").exits(0);
    }

    assertThat(text(project.trace("add").getFirst(), "/output"))
        .contains("HOME=/home/agent", "\n0\n")
        .doesNotContain("API_KEY", "BASE_URL", "proxy", "redacted", "socat", "gateway");
    assertThat(text(trial(0), "/isolation/network")).isEqualTo("none");
  }

  @Test
  void aLocalServersKeyThatIsAPlainWordStaysInWhatTheModelReads() throws IOException {
    try (MockServer server =
        new MockServer(ScriptedProvider.playing("turns: [shell: echo import ollama]"))) {
      ScriptedProvider.connect(project, server.url());
      project.env.put("OPENAI_API_KEY", "ollama");
      project.eval("native", "--model openai/m").exits(0);

      assertThat(text(body(server, 1), "/messages/3/content")).isEqualTo("import ollama");
    }
  }

  @Test
  void theToolsWorkWithNoSandboxToo() throws IOException {
    play("- edit: {path: add.sh, old: '0', new: '$(($1 + $2))'}\n", "--no-sandbox");

    assertThat(text(trial(0), "/status") + " " + text(trial(0), "/isolation/network"))
        .isEqualTo("pass host");
  }

  @Test
  void aTildeIsTheSandboxsHome() throws IOException {
    List<String> told =
        outputs(call("Write", "{file_path: '~/note', content: hi}") + "- shell: cat $HOME/note");

    assertThat(told.getLast()).isEqualTo("hi");
  }
}
