package dev.sanityeval.grading.cases;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.results.FormatsTest;
import dev.sanityeval.testing.CaseProjectTest;
import dev.sanityeval.testing.MockServer;
import java.io.IOException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/**
 * The four ways in which a suite is green in mock mode and red live, through no fault of the agent.
 */
class MockAndLiveTest extends CaseProjectTest {
  private static final String CASE =
      """
      - id: TOOL-003
        input:
          prompt: What does src/date.ts export?
          fixtures: [src]
        mock:
          - read: src/date.ts
          - say: A function that formats a Date as YYYY-MM-DD.
        assertions:
          - {type: tool_called, tool: Read}
          - {type: response_matches, pattern: "YYYY-MM-DD"}
          - {type: file_contains, path: src/date.ts, text: formatDate}
          - {type: latency, max_seconds: {mock: 60, live: 120}}
      """;
  private static final String TURNS = "[read: src/date.ts, say: It formats as YYYY-MM-DD.]";

  @Test
  void fixturesAreStagedAndToolsRunInBothModes() throws IOException {
    cases(CASE);
    test("").exits(0);
    assertThat(project.read("out/case-TOOL-003/trace.jsonl"))
        .contains("export function formatDate");
    try (MockServer provider = provider(TURNS)) {
      test(LIVE).exits(0);
      assertThat(provider.requests.getLast().body()).contains("export function formatDate");
      assertThat(provider.requests.getFirst().body())
          .contains("What does src/date.ts export?")
          .doesNotContain("YYYY", "hidden tests");
    }
  }

  @Test
  void aFixtureThatIsMissingOrNotListedCannotBeGreenInMockMode() throws IOException {
    cases(CASE.replace("[src]", "[scr]"));
    assertThat(test("").exits(2).err())
        .contains("cases/cases.yaml:4: fixture \"scr\" is missing", "Did you mean \"src\"?");
    assertThat(project.has("out")).isFalse();

    cases(CASE.replace("[src]", "[]"));
    String hint = "src/date.ts lies beside the case but is not a fixture";
    assertThat(test("").exits(1).out())
        .contains("step 1 of the script, Read src/date.ts, failed", hint);
    assertThat(result("TOOL-003").path("score").asDouble()).isZero();
    try (MockServer _ = provider(TURNS)) {
      assertThat(test(LIVE).exits(1).out()).contains(hint);
    }
    assertThat(verdict("TOOL-003")).startsWith("fail missing_fixture");
  }

  @Test
  void aCaseOfTheOtherModeIsSkippedAndNeverReachesTheProvider() throws IOException {
    cases(
        CASE
            + "- {id: INJECT, input: {prompt: Only for a script, mode: mock}, mock: [say: hi], assertions: {type: turns, max: 1}}");
    try (MockServer provider = provider(TURNS)) {
      assertThat(test(LIVE).exits(0).out())
          .contains(
              "SKIPPED  INJECT    its mode is mock, and this run is live",
              "1 passed, 0 failed, 1 skipped");
      assertThat(provider.requests).hasSize(2).noneMatch(seen -> seen.body().contains("Only for"));
      JsonNode summary = project.summary();
      assertThat(
              Stream.of("complete", "total", "passed", "failed", "unscored", "skipped", "pass_rate")
                  .map(key -> text(summary, "/" + key)))
          .containsExactly("true", "2", "1", "0", "0", "1", "100.0");

      assertThat(test(LIVE + " --id inject").exits(2).err())
          .contains("no case would run", "INJECT (its mode is mock");
    }
  }

  @Test
  void oneLatencyLimitForBothModesIsDiagnosedAndCanBeScaled() throws IOException {
    cases(CASE.replace("{mock: 60, live: 120}", "0.2"));
    String slow = "[delay: 0.3, " + TURNS.substring(1);
    try (MockServer _ = provider(slow)) {
      assertThat(test(LIVE).exits(1).out())
          .contains(
              "expected: the agent should stay within 0.2 s",
              "One limit serves both modes",
              "(provider ");
    }
    assertThat(verdict("TOOL-003")).isEqualTo("fail too_slow: passed passed passed failed");
    assertThat(result("TOOL-003").at("/case/latency/provider_seconds").asDouble())
        .isGreaterThanOrEqualTo(0.3);
    try (MockServer _ = provider(slow)) {
      test(LIVE + " --latency-scale 500").exits(0);
    }
    assertThat(text(result("TOOL-003"), "/case/assertions/3/expected"))
        .endsWith("100 s (scaled by 500)");
  }

  @Test
  void aFailureOfWordingAloneSaysSoAndCompareListsIt() throws IOException {
    cases(CASE);
    project.sanity("test cases --output mock").exits(0);
    try (MockServer _ = provider("[read: src/date.ts, say: It gives an ISO date.]")) {
      assertThat(test(LIVE).exits(1).out())
          .contains(
              "expected: the response should match /YYYY-MM-DD/",
              "actual:   the response is \"It gives an ISO date.\"",
              "Only wording failed",
              "any_of",
              "judge");
    }
    assertThat(result("TOOL-003").path("score").asDouble()).isEqualTo(0.75);
    assertThat(project.sanity("compare mock out").exits(0).out())
        .contains(
            "disagree on 1 of the 1 case",
            "TOOL-003 passes in mock mode and fails in live mode",
            "Only wording failed");
    JsonNode comparison = project.sanity("compare mock out --json").exits(0).json();
    assertThat(text(comparison, "/pairs/0/disagreements/0/kind")).isEqualTo("wording");
    assertThat(FormatsTest.closed("comparison").validate(comparison)).isEmpty();
  }

  @Test
  void whenMostCasesFailTheyAreGroupedByCause() throws IOException {
    String one =
        "- {id: %s, input: {prompt: Hi}, mock: [%s], assertions: {type: response_contains, text: hello}}\n";
    cases(
        one.formatted("a", "say: hi")
            + one.formatted("b", "say: hey")
            + one.formatted("c", "shell: exit 3")
            + one.formatted("d", "say: hello"));
    assertThat(test("").exits(1).out())
        .containsSubsequence(
            "3 of 4 cases did not pass",
            "2 cases: only a wording pattern failed",
            "(a, b)",
            "1 case: a scripted step failed (c)");
    assertThat(project.read("out/report.md"))
        .contains("By shared cause", "expected: the response should contain");
    assertThat(test("--id a,d").exits(1).out()).doesNotContain("shared cause");
    test("--min-score 25").exits(0);
  }

  @Test
  void anAgentThatNeverAnsweredPassesNothing() throws IOException {
    cases("{id: a, input: {prompt: Hi}, assertions: {type: tool_called, tool: Bash, not: true}}");
    try (MockServer _ = provider("[error: 401]")) {
      assertThat(test(LIVE).exits(3).err()).contains("sanity test --resume out");
    }
    assertThat(verdict("a")).startsWith("unscored bad_key");
    try (MockServer _ = provider("[error: 400]")) {
      test(LIVE).exits(3);
    }
    assertThat(verdict("a")).startsWith("unscored provider_refused");
    try (MockServer _ = provider("[shell: ls, error: 413]")) {
      test(LIVE).exits(1);
    }
    assertThat(text(result("a"), "/error")).contains("no final answer");
  }
}
