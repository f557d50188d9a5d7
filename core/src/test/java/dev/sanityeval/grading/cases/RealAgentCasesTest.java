package dev.sanityeval.grading.cases;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.testing.AgentClis;
import dev.sanityeval.testing.CaseProjectTest;
import dev.sanityeval.testing.MockServer;
import dev.sanityeval.testing.ScriptedProvider;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneOffset;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Cases with real CLIs, scripted, and recorded from a scripted provider. */
@Tag("slow")
@Timeout(900)
class RealAgentCasesTest extends CaseProjectTest {
  private static final String TURNS =
      """
      [{shell: cat lib/date.ts, may_fail: true}, read: src/date.ts, shell: date +on=%F.%N,
       edit: {path: src/date.ts, old: formatDate, new: showDate}, say: It exports showDate.]
      """;
  private static final String CASE =
      """
      id: rename
      input: {prompt: Rename the function in date.ts., fixtures: [src]}
      assertions:
        - {type: recovered}
        - {type: tool_called, tool: Bash, args: {command: date +}}
        - {type: file_contains, path: src/date.ts, text: showDate}
        - {type: response_matches, pattern: '^It exports showDate\\.$'}
        - {type: turns, max: 5}
        - {type: file_unchanged, path: src}
      """;
  private static final String VERDICT =
      "fail assertions_failed: passed passed passed passed passed failed";

  /** Each has a model whose tools differ from those that the CLI offers to a script. */
  @ParameterizedTest
  @CsvSource({"claude, claude-sonnet-4-5", "codex, gpt-6-sol"})
  void aRecordingReplaysOnAnotherDateWithTheProviderGone(String agent, String model)
      throws Exception {
    AgentClis.install(project, agent);
    cases(CASE);
    // These two zones never have the same date.
    project.write("sanity.toml", "agents.%s.env.TZ = \"Etc/GMT+12\"".formatted(agent));
    String asked;
    try (MockServer provider = provider(TURNS)) {
      test("--record --agent %s --model %s".formatted(agent, model)).exits(1);
      asked = provider.requests.getLast().body();
    }
    assertThat(verdict("rename"))
        .as(project.read("out/case-rename/trace.jsonl"))
        .isEqualTo(VERDICT);
    String dateThen = LocalDate.now(ZoneOffset.ofHours(-12)).toString();
    assertThat(asked).contains(dateThen);
    assertThat(project.read("out/case-rename/trace.jsonl")).contains("on=" + dateThen);
    String recording = "cases/recordings/rename." + agent + ".json";
    assertThat(project.read(recording)).doesNotContain(ScriptedProvider.KEY, "sanity-trial-");

    forgetProvider();
    project.replace("sanity.toml", "GMT+12", "GMT-14");
    test("--agent " + agent).exits(1);
    assertThat(verdict("rename"))
        .as(project.read("out/case-rename/validation.log"))
        .isEqualTo(VERDICT);
    assertThat(text(result("rename"), "/case/answered_by")).isEqualTo("recording");
    assertThat(project.read("out/case-rename/trace.jsonl"))
        .contains("on=20")
        .doesNotContain("on=" + dateThen);

    project.write("cases/lib/date.ts", DATE);
    project.replace("cases/cases.yaml", "[src]", "[src, lib]");
    assertThat(test("--agent " + agent).exits(1).out())
        .contains(
            "left the recording at step 1: Bash cat lib/date.ts failed then, and now succeeded");
  }

  @ParameterizedTest
  @ValueSource(strings = {"claude", "codex"})
  void theExamplesPass(String agent) throws Exception {
    AgentClis.install(project, agent);

    project
        .sanity(
            "test %s --agent %s --parallel 2"
                .formatted(Path.of("examples/cases").toAbsolutePath(), agent))
        .exits(0);
  }

  @ParameterizedTest
  @ValueSource(strings = {"claude", "codex"})
  void aScriptedReadOfAMissingFileFailsTheCase(String agent) throws Exception {
    AgentClis.install(project, agent);
    cases(
        """
        id: blind
        input: {prompt: What does src/date.ts export?}
        mock: [read: src/date.ts, say: formatDate]
        assertions: [{type: response_contains, text: formatDate}]
        """);
    test("--agent " + agent).exits(1);
    assertThat(verdict("blind"))
        .as(project.read("out/case-blind/trace.jsonl"))
        .isEqualTo("fail script_step_failed: passed");
  }
}
