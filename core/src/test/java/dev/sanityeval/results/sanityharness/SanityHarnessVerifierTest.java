package dev.sanityeval.results.sanityharness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sanityeval.results.attest.Verification;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.Json;
import dev.sanityeval.testing.ProjectTest;
import dev.sanityeval.testing.StoredSamples;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The sample is made up. Go's encoding/json wrote its files, and the reference implementation of
 * BLAKE3 gave its hashes, so neither comes from the code under test.
 */
class SanityHarnessVerifierTest extends ProjectTest {
  private Path folder;

  @BeforeEach
  void copySample() throws IOException {
    folder = project.dir.resolve("run");
    FileOps.copy(Path.of("core/src/test/resources/harness"), folder);
  }

  private List<String> findings() {
    Verification outcome = SanityHarnessVerifier.verify(folder, List.of());
    assertThat(outcome.ok()).isEqualTo(outcome.findings().isEmpty());
    return Json.tree(outcome)
        .path("findings")
        .valueStream()
        .map(one -> text(one, "/kind") + " " + text(one, "/file") + ": " + text(one, "/detail"))
        .toList();
  }

  private void edit(String file, String pointer, String json) throws IOException {
    JsonNode root = project.json("run/" + file);
    int slash = pointer.lastIndexOf('/');
    root.at(pointer.substring(0, slash))
        .asObject()
        .set(pointer.substring(slash + 1), Json.parse(json).orElseThrow());
    project.write("run/" + file, Json.compact(root));
  }

  private SanityHarnessRun run() throws IOException {
    JsonNode summary = project.json("run/summary.json");
    return new SanityHarnessRun(
        summary,
        SanityHarnessLayout.RESULT.arrangeEach(summary.path("results")),
        SanityHarnessLayout.SKIPPED.arrangeEach(summary.path("external_failures")));
  }

  @Test
  void theSampleVerifiesAndSaysWhatWasNotChecked() {
    assertThat(findings()).isEmpty();
    assertThat(String.join("\n", SanityHarnessVerifier.verify(folder, List.of()).notes()))
        .contains("Not found", "shell/sum", "incomplete", "zig/tree", "no signature");
  }

  @Test
  void theFilesAreWrittenAgainByteForByte() throws IOException {
    SanityHarnessRun run = run();
    JsonNode stored = project.json("run/attestation.json");
    ObjectNode attestation = run.attestation(stored.path("harness"), stored.path("tasks"));
    assertThat(text(attestation, "/integrity/results_hash"))
        .isEqualTo("blake3:48522db27b48415377a463f197b26b105722013b1a0298e5dcfb4f64fbe4472c");
    assertThat(SanityHarnessJson.indented(attestation))
        .isEqualTo(project.read("run/attestation.json"));
    // The sample leaves a skipped task's retries out of the total, and an export does not.
    assertThat(SanityHarnessJson.indented(run.summary().put("total_quota_retries", 1L)))
        .isEqualTo(project.read("run/summary.json"));
    assertThat(
            SanityHarnessJson.indented(run.submission(attestation).put("total_quota_retries", 1L)))
        .isEqualTo(project.read("run/submission.json"));
  }

  @ParameterizedTest
  @CsvSource({
    "1.0, 1",
    "100.0, 100",
    "-0.25, -0.25",
    "1e-6, 0.000001",
    "9.5e-7, 9.5e-7",
    "1e-10, 1e-10",
    "1e20, 100000000000000000000",
    "1e21, 1e+21",
    "1.5e300, 1.5e+300",
    "4.9e-324, 5e-324"
  })
  void floatsAreWrittenAsGoWritesThem(double value, String written) {
    assertThat(SanityHarnessJson.compact(Json.object().numberNode(value))).isEqualTo(written);
  }

  @ParameterizedTest
  @CsvSource({
    "summary.json, /results/0/error, '\"\"'",
    "summary.json, /results/0/a_later_field, 1",
    "summary.json, /results/0/duration_seconds, 1.2e1",
    "summary.json, /results/0/infra_retries, null",
    "attestation.json, /eval/a_later_field, 1"
  })
  void whatSanityHarnessIgnoresIsIgnored(String file, String pointer, String value)
      throws IOException {
    edit(file, pointer, value);
    assertThat(findings()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "summary.json, /results/2/passed, true, changed, results_hash",
    "summary.json, /passed, 3, inconsistent, passed",
    "summary.json, /pass_rate, 100, inconsistent, pass_rate",
    "summary.json, /weighted_score, 3.5, inconsistent, weighted_score",
    "summary.json, /integrity_violations, null, inconsistent, integrity_violations",
    "summary.json, /by_tier/core/failed, 0, inconsistent, by_tier.core.failed",
    "summary.json, /by_language/rust, {}, inconsistent, by_language.rust",
    "summary.json, /external_failures, [], inconsistent, skipped_external_tasks",
    "summary.json, /total_quota_retries, 0, inconsistent, total_quota_retries",
    "summary.json, /total_quota_retries, 6, inconsistent, total_quota_retries",
    "summary.json, /PASSED, 3, unreadable, another case",
    "summary.json, /total, '\"3\"', unreadable, wrong type",
    "submission.json, /weighted_pass_rate, 99, inconsistent, weighted_pass_rate",
    "submission.json, /model, '\"better\"', inconsistent, model",
    "submission.json, /results_hash, '\"blake3:0\"', inconsistent, results_hash",
    "attestation.json, /eval/agent, '\"other\"', inconsistent, eval.agent",
    "attestation.json, /tasks/more, {}, inconsistent, tasks.more",
    "attestation.json, /integrity/tasks_hash, '\"blake3:0\"', inconsistent, tasks_hash"
  })
  void anEditFails(String file, String pointer, String value, String kind, String named)
      throws IOException {
    edit(file, pointer, value);
    assertThat(findings())
        .anySatisfy(one -> assertThat(one).startsWith(kind + " " + file).contains(named));
  }

  @Test
  void aScoreMustFollowFromItsStatusEvenUnderNewHashes() throws IOException {
    edit("summary.json", "/results/2/weighted_score", "1");
    SanityHarnessRun run = run();
    JsonNode stored = project.json("run/attestation.json");
    JsonNode attestation = run.attestation(stored.path("harness"), stored.path("tasks"));
    project.write("run/summary.json", Json.compact(run.summary()));
    project.write("run/attestation.json", Json.compact(attestation));
    project.write("run/submission.json", Json.compact(run.submission(attestation)));
    assertThat(findings()).singleElement().asString().contains("the score of go/cache");
  }

  @ParameterizedTest
  @CsvSource({
    "truncate -s 200 summary.json, cut off",
    "truncate -s 1G summary.json, larger than",
    "rm attestation.json, missing attestation.json",
    "rm submission.json; mkfifo submission.json, not a regular file",
    "mv summary.json ..; ln -s ../summary.json ., is a link"
  })
  void aFileThatCannotBeReadIsNamed(String damage, String said) throws Exception {
    project.shell("cd run; " + damage).exits(0);
    assertThat(findings()).singleElement().asString().contains(said);
  }

  @Test
  void aLaterFormatIsRefused() throws IOException {
    edit("attestation.json", "/version", "\"2\"");
    assertThatThrownBy(this::findings).hasMessageContaining("format 2");
  }

  @Test
  void aRunOfOursIsNeverTakenForASanityHarnessRun() throws IOException {
    Path ours = project.dir.resolve("ours");
    FileOps.copy(StoredSamples.UNSIGNED_RUN, ours);
    assertThat(SanityHarnessVerifier.isIn(ours)).isFalse();
    Files.delete(ours.resolve("journal.jsonl"));
    assertThat(SanityHarnessVerifier.isIn(ours)).isFalse();
  }
}
