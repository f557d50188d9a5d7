package dev.sanityeval.results.compare;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.support.io.Blake3;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.testing.AddTask;
import dev.sanityeval.testing.ProjectTest;
import dev.sanityeval.testing.StoredSamples;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class CompareTest extends ProjectTest {
  private void evaluate(String output, String flags) {
    project.sanity("eval --tasks-dir tasks --output " + output + " " + flags).exits(0);
  }

  @Test
  void aGapIsCalledRealOnlyWhenEnoughTasksShowIt() throws IOException {
    for (int i = 0; i < 7; i++) {
      AddTask.write(project, "t" + i);
    }
    project.agent("most", "grep -q 'task add' README.md || " + AddTask.SOLVE, "");
    List.of("noop", "most", "reference")
        .forEach(agent -> evaluate(agent, "--parallel 2 --agent " + agent));

    assertThat(project.sanity("compare reference most").exits(0).out())
        .contains(
            "reference is ahead of most by 13 points; with 8 tasks this may be noise",
            "reference did better on shell/add")
        .doesNotContain("Warning");
    JsonNode pairs =
        project
            .sanity("compare noop most reference --json -o all.md")
            .exits(0)
            .json()
            .path("pairs");
    assertThat(
            pairs
                .valueStream()
                .map(pair ->
                    "%s %s %s %.4f %s"
                        .formatted(
                            text(pair, "/a"),
                            text(pair, "/b"),
                            pair.path("difference"),
                            pair.path("p_value").asDouble(),
                            pair.path("significant"))))
        .containsExactly(
            "noop most 87.5 0.0313 true",
            "noop reference 100.0 0.0234 true",
            "most reference 12.5 1.0000 false");
    assertThat(project.read("all.md")).contains("corrected for 3 pairs");
  }

  @Test
  void itWarnsOfWhatMakesRunsUnlike() throws IOException {
    evaluate("first", "--agent noop");
    AddTask.write(project, "other");
    project.append("tasks/shell/add/README.md", "More.");
    project.write("sanity.toml", "sandbox.memory = \"1g\"");
    evaluate("second", "--agent noop --timeout 5 --max-attempts 2 --no-sandbox --legacy");

    assertThat(project.sanity("compare first second").exits(0).out())
        .contains(
            "not every run has shell/other",
            "different versions of shell/add",
            "timeout differs: 600 s for noop in first; 5 s for noop in second",
            "attempts differs",
            "isolation differs",
            "hidden tests differs",
            "sandbox.memory differs");
  }

  @Test
  void repeatsGiveRatesForSeveralTriesAndNameTheFlakyTasks() throws IOException {
    AddTask.write(project, "other");
    Path shared = project.write("shared/x", "").getParent();
    project.write("sanity.toml", "sandbox.shared_readwrite_dirs = [\"%s\"]\n".formatted(shared));
    project.agent(
        "moody",
        "grep -q other README.md && mkdir %s/once || %s".formatted(shared, AddTask.SOLVE),
        "");
    JsonNode run = project.eval("moody", "--repeat 3 --json").exits(0).json().at("/runs/0");

    assertThat(run.path("flaky_tasks")).hasToString("[\"shell/other\"]");
    assertThat(
            run.path("pass_at_k")
                .valueStream()
                .map(rate -> Math.round(rate.path("percent").asDouble())))
        .containsExactly(83L, 100L, 100L);
    assertThat(
            run.path("pass_hat_k")
                .valueStream()
                .map(rate -> Math.round(rate.path("percent").asDouble())))
        .containsExactly(83L, 67L, 50L);
  }

  @Test
  void sanityHarnessResultsCompareWithEachOtherAndWithOurs() throws IOException {
    String summary =
        """
        {"agent": "old", "model": "%s", "timeout": 600, "sandbox": true,
         "results": [{"task": "shell/add", "passed": %s, "weight": 1.2}, {"task": "go/x", "passed": false, "status": "integrity_violation"}],
         "external_failures": [{"task": "go/y", "failure_class": "auth"}]}
        """;
    project.write("theirs/summary.json", summary.formatted("unknown", false));
    project.write("multi/multi-run-config.json", "{}");
    project.write("multi/old-m/run-1/summary.json", summary.formatted("m\\u001b[2J", true));
    project.write("multi/old-m/run-2/summary.json", summary.formatted("m\\u001b[2J", false));
    evaluate("ours", "--agent reference");

    JsonNode comparison =
        project.sanity("compare theirs multi ours --json -o page.html").exits(0).json();
    assertThat(
            comparison
                .path("runs")
                .valueStream()
                .map(run ->
                    run.path("passed") + "/" + run.path("total") + " " + run.path("unscored")))
        .containsExactly("0/3 1", "1/6 2", "1/1 0");
    assertThat(comparison.path("pairs").findValuesAsString("difference"))
        .containsExactly("25.0", "100.0", "50.0");
    assertThat(project.sanity("compare multi ours").exits(0).out())
        .contains("The harnesses differ")
        .doesNotContain("\u001b");
  }

  @Test
  void aFolderThatCannotBeReadSaysWhy() throws IOException {
    List.of("cut", "newer", "good").forEach(name -> evaluate(name, "--agent noop"));
    project.write("cut/run-config.json", project.read("cut/run-config.json").substring(0, 100));
    project.replace("newer/run-config.json", "\"format_version\": 1", "\"format_version\": 9");
    project.write("theirs/summary.json", "{\"agent\": \"old\", \"resu");

    assertThat(project.sanity("compare good tasks cut newer theirs").exits(2).err())
        .contains(
            "tasks: holds no run",
            "cut/run-config.json: is damaged",
            "Use a newer sanity",
            "theirs/summary.json: is cut off");
    project.write("good/journal.jsonl", project.read("good/journal.jsonl").substring(0, 100));
    assertThat(project.sanity("show good").err() + project.sanity("compare good good").err())
        .contains("good/journal.jsonl: is cut off");
    assertThat(project.sanity("compare good").exits(2).err()).contains("holds one agent");
  }

  @Test
  void aReportIsTheSameWhereverItIsMadeAndNeverBreaksAnAttestation() throws IOException {
    evaluate("out", "--agent noop");
    Files.move(project.dir.resolve("out"), project.dir.resolve("moved"));
    Files.delete(project.dir.resolve("moved/report.html"));
    assertThat(project.sanity("report moved").exits(0).out()).isEqualTo("moved/report.html\n");
    project.sanity("report moved -o moved/copy.html").exits(2);
    project.sanity("verify moved").exits(0);

    FileOps.copy(StoredSamples.UNSIGNED_RUN, project.dir.resolve("old"));
    String attested = Blake3.of(project.dir.resolve("old/report.html"));
    String otherPage = "the page of another release";
    project.write("old/report.html", otherPage);
    project.write(
        "old/attestation.json",
        project.read("old/attestation.json").replace(attested, Blake3.of(otherPage)));
    assertThat(project.sanity("report old").exits(0).out()).isEqualTo("old.html\n");
    project.sanity("verify old").exits(0);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "--legacy", "--no-sandbox", "no reference"})
  void theHiddenTestsSourceStaysOutOfTheReport(String flags) throws IOException {
    if (flags.equals("no reference")) {
      FileOps.delete(project.dir.resolve("tasks/shell/add/solution"));
    }
    project.trialOf(
        "cat hidden_test.sh %s/tasks/shell/add/hidden_test.sh; cp hidden_test.sh copy.sh; echo 'sed \"s/^/not ok - /\" hidden_test.sh; echo a clue' >> add.sh"
            .formatted(project.dir),
        flags.replace("no reference", ""));
    assertThat(project.read("out/report.html").contains("a clue"))
        .isEqualTo(!flags.startsWith("--"));
    assertThat(project.read("out/shell-add/validation.log")).contains(AddTask.HIDDEN_MARKER);
    assertThat(project.read("out/report.html"))
        .doesNotContain(AddTask.HIDDEN_MARKER, "100 200 300");
  }
}
