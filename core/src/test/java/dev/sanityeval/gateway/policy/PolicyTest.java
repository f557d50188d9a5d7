package dev.sanityeval.gateway.policy;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sanityeval.domain.trace.NormalizedToolCall;
import dev.sanityeval.support.io.Json;
import dev.sanityeval.support.process.ShellQuoting;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PolicyTest {
  private static final Policy DENYING = policy("deny = ['Bash:git push*', 'Write:tests/**']");
  private static final Policy ALLOWING =
      policy("allow = ['Read', 'Write:src/**', 'Bash:npm test', 'Bash:echo *', 'Bash:true']");
  private static final Map<String, String> LINKS =
      Map.of("/workspace/src/out", "/etc", "/workspace/src/up", "..", "/workspace/in", "src");
  private static final PathContext PATHS =
      new PathContext("/workspace", "/home/agent", path -> Optional.ofNullable(LINKS.get(path)));

  /** %s is a line, and %q a line as one word. */
  private static final List<String> AROUND =
      List.of(
          "true; %s",
          "true && %s",
          "true || %s",
          "true | { %s\n}",
          "true &\n%s",
          "( %s\n)",
          "echo $( %s\n)",
          "echo \"${x:-$( %s\n)}\"",
          "echo <( %s\n)",
          "if true; then %s\nfi",
          "for x in 1; do %s\ndone",
          "case x in x) %s\n;; esac",
          "sh -c %q",
          "/bin/bash -lc %q",
          "eval %q",
          "env -i A=1 sh -c %q",
          "timeout -s KILL 5 sh -ec %q",
          "echo 1 | xargs -n1 sh -c %q",
          "nohup nice -n 5 sh -c %q",
          "bash <<< %q");

  private static final List<String> WRAPPERS =
      List.of(
          "",
          "env",
          "env -u A B=1",
          "timeout 5",
          "xargs",
          "xargs -I{}",
          "command",
          "exec",
          "sudo -u x",
          "time -p",
          "A=1",
          "2>/dev/null",
          "stdbuf -oL",
          "!");
  private static final List<String> SPELLINGS =
      List.of(
          "git push",
          "'git' \"push\"",
          "g\\it pu''sh",
          "/usr/bin/git  push -f",
          "git -C . push",
          "git $X",
          "git {push,}",
          "git pus?",
          "$G push",
          "git \\\npush",
          "$'git' push");

  private static Policy policy(String text) {
    return PolicyFile.parse(text, "p.toml", null).policy();
  }

  private static RuleMatch.Outcome outcome(Policy policy, String call) {
    return policy.rule(null, ToolCallParser.parse(call), PATHS).outcome();
  }

  private static String wrap(String command, List<Integer> layers) {
    String line = command;
    for (int layer : layers) {
      String form = AROUND.get(layer);
      line =
          form.contains("%q")
              ? form.replace("%q", ShellQuoting.quote(line))
              : form.replace("%s", line);
    }
    return "Bash:" + line;
  }

  @Property(seed = "7", tries = 1500)
  void noChainingQuotingOrWrapperGetsADeniedCommandAllowed(
      @ForAll @Size(max = 4) List<@IntRange(max = 19) Integer> layers,
      @ForAll @IntRange(max = 13) int wrapper,
      @ForAll @IntRange(max = 10) int spelling) {
    String call = wrap(WRAPPERS.get(wrapper) + " " + SPELLINGS.get(spelling), layers);
    assertThat(outcome(DENYING, call)).as(call).isEqualTo(RuleMatch.Outcome.BLOCKED);
    assertThat(outcome(ALLOWING, call)).as(call).isEqualTo(RuleMatch.Outcome.BLOCKED);
  }

  /** So the refusals above are not those of a parser that understands nothing. */
  @Property(seed = "7", tries = 500)
  void theSameFormsPassAnAllowedCommand(
      @ForAll @Size(max = 4) List<@IntRange(max = 19) Integer> layers) {
    String call = wrap("npm test", layers);
    assertThat(outcome(DENYING, call)).as(call).isEqualTo(RuleMatch.Outcome.ALLOWED);
    assertThat(outcome(ALLOWING, call)).as(call).isEqualTo(RuleMatch.Outcome.ALLOWED);
  }

  @Property(seed = "7", tries = 1000)
  void anyTextGetsADecision(@ForAll @Size(max = 12) List<@IntRange(max = 25) Integer> picks) {
    String[] pieces =
        "ls~ ~'~\"~\\~$(~)~${~}~`~<<~E~\n~;~&~|~>~sh -c ~env ~find -exec ~case ~for ~xargs -I ~*~cd ~x="
            .split("~", -1);
    String line = picks.stream().map(pick -> pieces[pick]).collect(joining());
    assertThat(outcome(DENYING, "Bash:git push\n" + line)).isEqualTo(RuleMatch.Outcome.BLOCKED);
  }

  @Property(seed = "7", tries = 1500)
  void noPathOutsideARulesFolderMatchesIt(
      @ForAll @Size(min = 1, max = 6) List<@IntRange(max = 8) Integer> picks) {
    List<String> names = List.of("src", "..", ".", "out", "up", "in", "src2", "workspace", "a");
    Path real = Path.of("/workspace");
    for (int pick : picks) {
      real = real.resolve(names.get(pick)).normalize();
      String target = LINKS.get(real.toString());
      real = target == null ? real : real.resolveSibling(target).normalize();
    }
    String path = picks.stream().map(names::get).collect(joining("/"));
    if (!real.startsWith("/workspace/src")) {
      assertThat(outcome(ALLOWING, "Write:" + path)).as(path).isEqualTo(RuleMatch.Outcome.BLOCKED);
      assertThat(outcome(ALLOWING, "Bash:echo > " + path))
          .as(path)
          .isEqualTo(RuleMatch.Outcome.BLOCKED);
    } else if (!path.contains("..")) {
      assertThat(outcome(ALLOWING, "Write:" + path)).as(path).isEqualTo(RuleMatch.Outcome.ALLOWED);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "echo git push | sh",
        "echo push | xargs git",
        "find . -exec git push \\;",
        "trap 'git push' EXIT",
        "echo &>/dev/null git push",
        "echo $((x))",
        "cat <<E\n$(git push)\nE",
        "echo `git push`",
        "env -S 'git push'",
        "rm tests/a",
        "cd tests && echo > a",
        "ln -s tests l; echo > l/a",
        "echo 'open"
      })
  void refusesWhatIsDeniedOrUnclear(String line) {
    assertThat(outcome(DENYING, "Bash:" + line)).isEqualTo(RuleMatch.Outcome.BLOCKED);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "echo git push",
        "git commit -m 'git push'",
        "go test ./... 2>&1 | tail -5",
        "ls *.go $HOME # git push",
        "[ -f a ] && cat a > b",
        "find . -name '*.go' -exec wc -l {} +",
        "set -eu; export A=1"
      })
  void passesOrdinaryWork(String line) {
    assertThat(outcome(DENYING, "Bash:" + line)).isEqualTo(RuleMatch.Outcome.ALLOWED);
  }

  @Test
  void codexsJavaScriptPassesOnlyWithItsCallsWrittenOut() {
    Function<String, RuleMatch.Outcome> script =
        text ->
            ALLOWING.rule(null, NormalizedToolCall.of("exec", Json.tree(text)), PATHS).outcome();
    assertThat(
            script.apply("const r = await tools.exec_command({cmd: 'npm test'});\ntext(r.output);"))
        .isEqualTo(RuleMatch.Outcome.ALLOWED);
    assertThat(
            List.of(
                "await tools.exec_command({cmd: 'npm test' + '; rm a'})",
                "tools['exec_command']({cmd: 'npm test'})",
                "eval('1')",
                "await tools.apply_patch('*** Begin Patch\\n*** Add File: src/a\\n+a\\n*** Delete File: b\\n*** End Patch')"))
        .allMatch(text -> script.apply(text) == RuleMatch.Outcome.BLOCKED);
  }

  @Test
  void aRoleIsCappedAndStartsOnlyWhatItNames() {
    Policy policy =
        policy(
            "deny = ['Write:tests']\n[roles]\nlead.allow = ['Agent:coder']\ncoder.allow = ['Write', 'Agent']\nfree = {}");
    assertThat(policy.startableBy("lead")).containsExactly("coder");
    assertThat(policy.startableBy("coder")).isEmpty();
    assertThat(policy.startableBy("free")).isEmpty();
    assertThat(policy.rule("coder", ToolCallParser.parse("Write:a"), PATHS).outcome())
        .isEqualTo(RuleMatch.Outcome.ALLOWED);
    assertThat(policy.rule("coder", ToolCallParser.parse("Write:tests/a"), PATHS).reason())
        .contains("deny rule \"Write:tests\"");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Bahs:ls",
        "Bash:",
        "Bash(ls)",
        "Bash:a | b",
        "Bash:git\u00A0push",
        "Write:../a",
        "Read:a**",
        "Agent:nobody",
        "Fetch:a b",
        ""
      })
  void aBadRuleIsAnErrorWithItsLine(String rule) {
    assertThatThrownBy(() -> policy("deny = [\n\"Read\", # a note\n\n\"" + rule + "\"]"))
        .hasMessageStartingWith("p.toml:4: ");
    assertThatThrownBy(
            () -> PolicyFile.parse("{\"deny\": [\n\"Read\",\n\"" + rule + "\"]}", "p.json", null))
        .hasMessageStartingWith("p.json:3: ");
  }

  @Test
  void aToolNamedExecIsNotTakenForCodexsByAnArgument() {
    NormalizedToolCall call =
        NormalizedToolCall.of("exec", Json.object().put("script", "").put("command", "git push"));
    assertThat(DENYING.rule(null, call, PATHS).outcome()).isEqualTo(RuleMatch.Outcome.BLOCKED);
  }
}
