package dev.sanityeval.gateway.policy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.support.config.Protocol;
import dev.sanityeval.support.process.ShellQuoting;
import dev.sanityeval.testing.AddTask;
import dev.sanityeval.testing.NativeProjectTest;
import dev.sanityeval.testing.Project;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Calls that match an ask rule. */
class ApprovalTest extends NativeProjectTest {
  /** {@code answer TEXT KEY SECONDS} waits for a question that shows the text. */
  private static final String TERMINAL =
      """
      t() { tmux -S tmux.sock "$@"; }
      trap 't kill-server' EXIT
      until_shown() {
        n=0
        until t capture-pane -p | grep -v '^$' | tail -n "$2" | tr '\\n' ' ' | grep -q "$1"; do
          n=$((n + 1)); [ $n -lt 600 ] || { t capture-pane -p; exit 1; }; sleep 0.1
        done
      }
      answer() { until_shown "$1.*\\[n]o: *$" 4; sleep "$3"; t send-keys "$2" Enter; }
      t new-session -d -x 200 -y 100 'sh run.sh'
      """;

  @BeforeEach
  void writePolicy() throws IOException {
    project.write("policy.toml", "ask = ['Bash:mkdir *']");
  }

  /** Gives what the terminal shows at the end. */
  private String inTmux(String flags, String answers) throws Exception {
    project.write(
        "run.sh",
        "trap : INT; "
            + ShellQuoting.join(Project.java())
            + " eval --tasks-dir tasks --mock script.yaml --policy policy.toml --output out "
            + flags
            + "; echo ended with $?; sleep 60");
    return project
        .shell(TERMINAL + answers + "\nuntil_shown 'ended with' 1; t capture-pane -p")
        .exits(0)
        .out();
  }

  private List<String> statuses(String slug) throws IOException {
    return project.trace(slug).stream().map(line -> text(line, "/status")).toList();
  }

  @Test
  void withNoTerminalItIsARefusalWhateverIsOnStdin() throws IOException {
    project.write("script.yaml", "turns: [shell: mkdir one]");
    assertThat(
            project
                .answering(
                    "a\n",
                    "eval --tasks-dir tasks --agent native --mock script.yaml --policy policy.toml --output out")
                .exits(0)
                .err())
        .contains("no terminal to ask on");
    assertThat(statuses("add")).containsExactly("blocked");
  }

  @Test
  @Tag("slow")
  void aPersonSaysOnceNoAndAlwaysWhileTheTimeoutIsPaused() throws Exception {
    project.write(
        "script.yaml",
        "turns:\n- shell: mkdir one\n- shell: mkdir two\n- shell: mkdir three\n- shell: mkdir four\n"
            + SOLVE);
    assertThat(
            inTmux(
                "--agent native --timeout 5", "answer one o 6; answer two n 0; answer three a 0"))
        .doesNotContain("four");
    assertThat(statuses("add"))
        .containsExactly("allowed", "blocked", "allowed", "allowed", "allowed");
    assertThat(text(trial(0), "/status")).isEqualTo("pass");
  }

  @Test
  @Tag("slow")
  void programsInParallelAreAskedAboutOneAtATimeAndBothTimeoutsArePaused() throws Exception {
    AddTask.write(project, "sum");
    project.write("script.yaml", "turns: [shell: mkdir one]");
    client(Project.NOWHERE, Protocol.ANTHROPIC, "ask; " + AddTask.SOLVE);
    String screen =
        inTmux(
            "--agent client --parallel 2 --timeout 5",
            "answer one o 6; until_shown ': o .*asks' 9; answer one n 0");
    assertThat(screen)
        .containsSubsequence("asks to use Bash", "[n]o: o\n", "asks to use Bash", "[n]o: n\n");
    assertThat(List.of(statuses("add"), statuses("sum")))
        .containsExactlyInAnyOrder(List.of("allowed"), List.of("blocked"));
    assertThat(List.of(trial(0), trial(1)))
        .allMatch(trial -> text(trial, "/status").equals("pass"));
  }

  @Test
  @Tag("slow")
  void ctrlCAtAQuestionEndsTheRunAndAllowsNothing() throws Exception {
    project.write("script.yaml", "turns: [shell: mkdir one]");
    client(Project.NOWHERE, Protocol.ANTHROPIC, "ask");
    assertThat(inTmux("--agent client", "answer one C-c 0"))
        .contains("ended with 130", "--resume")
        .doesNotContain("Exception");
    assertThat(project.filesWith("out", "approved")).isEmpty();
  }
}
