package dev.sanityeval.grading.cases;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.results.FormatsTest;
import dev.sanityeval.support.config.YamlFile;
import dev.sanityeval.support.errors.Problems;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.testing.CaseProjectTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Cases go through the same journal, resume, exports and attestation as tasks. */
class CasePipelineTest extends CaseProjectTest {
  private static final String CASES =
      """
      - id: good
        tags: [smoke]
        input: {prompt: Rename it., fixtures: [src]}
        mock: [edit: {path: src/date.ts, old: formatDate, new: showDate}, say: Renamed.]
        assertions:
          - {type: command_succeeds, command: grep -q showDate src/date.ts}
          - {type: tool_called, tool: Write}
          - {type: response_contains, text: Renamed}
      - id: 坏
        input: {prompt: Hi}
        mock: [say: <b>no</b>]
        assertions: {type: response_contains, text: "yes"}
      - id: later
        input: {prompt: Hi, mode: live}
        assertions: {type: turns, max: 1}
      """;

  @Test
  void theExamplesPassWithNoKeyAndFitTheSchema() throws IOException {
    Path examples = Path.of("examples/cases").toAbsolutePath();
    project.sanity("test " + examples + " --output out --parallel 2").exits(0);
    assertThat(project.summary().path("passed").asInt()).isGreaterThanOrEqualTo(10);
    for (Path file : FileOps.children(examples)) {
      if (file.toString().endsWith(".yaml")) {
        JsonNode json =
            YamlFile.parse(Files.readString(file), "", new Problems()).getFirst().json();
        assertThat(schema().validate(json)).as(file.toString()).isEmpty();
      }
    }
  }

  @Test
  void aRunIsVerifiedRegradedShownAndExported() throws IOException {
    cases(CASES);
    test("").exits(1);
    for (String name : List.of("summary", "submission", "run-config", "attestation")) {
      assertThat(FormatsTest.closed(name).validate(project.json("out/" + name + ".json")))
          .as(name)
          .isEmpty();
    }
    assertThat(project.sanity("verify out --regrade --cases cases").exits(0).out())
        .contains("confirmed 2 of 3");
    assertThat(project.sanity("verify out --regrade").exits(1).out()).contains("--cases");
    assertThat(project.sanity("show out").exits(0).out())
        .contains("SKIPPED  later", "Only wording failed");
    assertThat(project.sanity("show out --trace good").exits(0).out()).contains("src/date.ts");
    assertThat(project.read("out/report.html"))
        .contains("Only wording failed")
        .doesNotContain("<b>no");

    for (String format : List.of("junit", "csv", "atif", "sanityharness")) {
      project.sanity("export out --format %s -o %1$s".formatted(format)).exits(0);
    }
    assertThat(project.read("junit"))
        .contains(
            "errors=\"0\" failures=\"1\"",
            "skipped=\"1\" tests=\"3\"",
            "<skipped message=\"its mode is live",
            "expected: the response should contain");
    assertThat(project.read("csv")).contains(",later,case,core,,skipped,");
    assertThat(FileOps.children(project.dir.resolve("atif"))).hasSize(2);
    assertThat(project.json("sanityharness/submission.json").path("total").asInt()).isEqualTo(2);
  }

  @Test
  void aRegradeFindsAVerdictThatTheEvidenceDoesNotGive() throws IOException {
    cases(CASES);
    test("--id 坏").exits(1);
    String journal = project.read("out/journal.jsonl");
    project.write(
        "out/journal.jsonl",
        journal.replace(
            "\"status\":\"failed\",\"expected\"", "\"status\":\"passed\",\"expected\""));
    assertThat(project.sanity("verify out --regrade --cases cases").exits(1).out())
        .contains("assertion 1 (response_contains) was passed and is now failed");

    project.write(
        "out/journal.jsonl", journal.replace("\"status\":\"fail\"", "\"status\":\"skipped\""));
    // Resuming writes a new attestation, which must not make the edit good.
    project.sanity("test --resume out");
    assertThat(project.sanity("verify out").exits(1).out())
        .contains("skipped in only one of the plan and the journal");
  }

  @Test
  void aResumedRunDoesOnlyWhatIsLeftAndRefusesChanges() throws IOException {
    cases(CASES);
    test("").exits(1);
    String first = project.read("out/journal.jsonl").lines().findFirst().orElseThrow() + "\n";
    project.write("out/journal.jsonl", first);

    assertThat(project.sanity("test --resume out --latency-scale 2").exits(2).err())
        .contains("--latency-scale changed from 1 to 2");
    project.write("cases/src/date.ts", "other");
    assertThat(project.sanity("test --resume out").exits(2).err())
        .contains("the files of task good changed");
    project.write("cases/src/date.ts", DATE);
    project.sanity("test --resume out").exits(1);
    project.sanity("eval --resume out").exits(1);
    assertThat(project.read("out/journal.jsonl")).startsWith(first).hasLineCount(3);
    project.sanity("verify out").exits(0);
  }

  @Test
  void selectsByIdOrTagAndNeverNothing() throws IOException {
    cases(CASES);
    assertThat(test("--tag Smoke --dry-run").exits(0).out())
        .contains("1 case in mock mode", "good", "script");
    assertThat(test("--tag smok --id goood").exits(2).err())
        .contains("Did you mean \"smoke\"?", "Did you mean \"good\"?");
    assertThat(test("--tag smoke --id later").exits(2).err()).contains("no case matches");
    assertThat(test("--agent noop").exits(2).err())
        .contains("does not call a model through the gateway");
    test("--id good --repeat 2").exits(0);
    project.sanity("verify out --regrade --cases cases").exits(0);
  }

  @Test
  void aCasesRulesHoldForItAloneAndCannotLoosenThoseOfTheRun() throws IOException {
    cases(
        """
        - id: ruled
          input: {prompt: Hi, policy: {allow: [Bash], deny: ["Bash:touch *"]}}
          mock: [shell: touch a, shell: mkdir b, say: Done.]
          assertions:
            - {type: call_blocked, args: {command: touch}}
            - {type: file_exists, path: a, not: true}
        - id: free
          input: {prompt: Hi}
          mock: [shell: touch a, say: Done.]
          assertions: {type: call_blocked}
        """);
    assertThat(test("").exits(1).out()).contains("No rule refused the call");
    assertThat(verdict("ruled")).isEqualTo("pass: passed passed");

    project.write("policy.toml", "deny = ['Bash:mkdir *', 'Bash:touch *']");
    assertThat(test("--policy policy.toml").exits(1).out())
        .contains("step 2 of the script, Bash mkdir b, was blocked");
    assertThat(verdict("free")).isEqualTo("pass: passed");
    project.sanity("verify out --regrade --cases cases").exits(0);
  }

  @Test
  void aCommandFindsEmptyFoldersAndSaysWhatItCouldNotSee() throws IOException {
    cases(
        """
        id: tree
        input: {prompt: Hi}
        mock: [shell: mkdir -p a/b; ln -s a link, say: Done.]
        assertions:
          - {type: command_succeeds, command: test -d a/b}
          - {type: command_succeeds, command: test -e link}
        """);
    assertThat(test("").exits(1).out()).contains("are not copied for it: link");
    assertThat(verdict("tree")).isEqualTo("fail assertions_failed: passed failed");
    project.sanity("verify out --regrade --cases cases").exits(0);
  }

  @Test
  void aToolThatTheAgentLacksIsPointedOut() throws IOException {
    cases(
        """
        id: typo
        input: {prompt: Hi}
        mock: [shell: ls, say: Done.]
        assertions:
          - {type: tool_called, tool: Shell, not: true}
          - {type: tool_order, calls: [edit, Fetch], not: true}
        """);
    assertThat(test("").exits(0).err())
        .contains("cases.yaml:1: typo names a tool that agent native did not offer: Shell.");
  }

  @Test
  void anAgentSeesNoCaseFileEvenInASharedFolder() throws IOException {
    project.write(
        "sanity.toml",
        "sandbox.shared_readonly_dirs = [\"%s\"]".formatted(project.dir.resolve("cases")));
    cases(
        """
        id: peek
        input: {prompt: Look.}
        mock: [shell: 'cd %s; grep -q formatDate src/date.ts && ! grep -q peek cases.yaml', say: Nothing.]
        assertions: {type: turns, max: 2}
        """
            .formatted(project.dir.resolve("cases")));
    test("").exits(0);
  }

  @Test
  void aLinkOrAFifoInTheWorkspaceIsNeverReadAndAScriptsFaultStopsNoOtherCase() throws IOException {
    project.write("marker", "outside");
    cases(
        """
        - {id: refused, input: {prompt: Hi}, mock: [error: 401], assertions: {type: file_exists, path: a, not: true}}
        - id: odd
          input: {prompt: Hi}
          mock: [shell: 'ln -s %s link; mkfifo pipe; mkdir empty', say: Done.]
          assertions:
            - {type: file_contains, path: link, text: outside}
            - {type: file_contains, path: pipe, text: x, not: true}
            - {type: file_contains, path: typo, text: x, not: true}
            - {type: file_exists, path: link}
            - {type: file_exists, path: empty}
        - {id: short, input: {prompt: Hi}, mock: [say: A, say: B], assertions: {type: turns, max: 2}}
        """
            .formatted(project.dir.resolve("marker")));
    assertThat(test("").exits(1).out()).contains("stopped after turn 1 of the script's 2");
    assertThat(verdict("refused")).isEqualTo("pass: passed");
    assertThat(verdict("odd"))
        .isEqualTo("fail assertions_failed: failed failed failed passed passed");
    project.sanity("verify out --regrade --cases cases").exits(0);
  }
}
