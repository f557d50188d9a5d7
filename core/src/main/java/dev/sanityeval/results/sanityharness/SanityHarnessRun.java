package dev.sanityeval.results.sanityharness;

import dev.sanityeval.domain.trial.TrialResult;
import dev.sanityeval.support.io.Json;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A run as SanityHarness records it. Its three files follow from this, so an export writes them and
 * a check compares with them.
 *
 * @param settings the fields of summary.json that are not totals; any others are ignored
 * @param results each in {@link SanityHarnessLayout#RESULT}
 * @param skipped the tasks that have no score, each in {@link SanityHarnessLayout#SKIPPED}
 */
record SanityHarnessRun(JsonNode settings, List<ObjectNode> results, List<ObjectNode> skipped) {
  static final String SUMMARY = "summary.json";
  static final String SUBMISSION = "submission.json";
  static final String ATTESTATION = "attestation.json";

  /** What summary.json names where no model was given; attestation.json then names none. */
  static final String NO_MODEL = "unknown";

  static final String VERSION = "1";

  /** Only whole passes count. */
  static double score(String status, double weight) {
    return isPass(status)
        ? weight
        : status.equals("integrity_violation") ? TrialResult.VIOLATION_SCORE : 0;
  }

  static boolean isPass(String status) {
    return status.equals("pass") || status.equals("partial_pass");
  }

  ObjectNode summary() {
    ObjectNode summary =
        settings.asObject().deepCopy().setAll(SanityHarnessTotals.of(results, skipped));
    summary.putArray("results").addAll(results);
    summary.putArray("external_failures").addAll(skipped);
    return SanityHarnessLayout.SUMMARY.arrange(summary);
  }

  /**
   * @param harness the {@code version}, {@code build_date} and {@code weight_version}
   * @param hashes each task's {@code task_hash} and {@code solution_hash}, by id
   */
  ObjectNode attestation(JsonNode harness, JsonNode hashes) {
    Map<String, JsonNode> tasks = new TreeMap<>();
    for (ObjectNode result : results) {
      String id = result.path("task").asString();
      ObjectNode entry = result.deepCopy();
      entry.set("task_hash", hashes.path(id).get("task_hash"));
      entry.set("solution_hash", hashes.path(id).get("solution_hash"));
      tasks.put(id, SanityHarnessLayout.TASK.arrange(entry));
    }
    ObjectNode eval = SanityHarnessLayout.EVAL.arrange(summary());
    if (eval.path("model").asString("").equals(NO_MODEL)) {
      eval.remove("model");
    }
    ObjectNode attestation = Json.object().put("version", VERSION);
    attestation.set("harness", SanityHarnessLayout.HARNESS.arrange(harness));
    attestation.set("eval", eval);
    attestation.putObject("tasks").setAll(tasks);
    attestation
        .putObject("integrity")
        .put("tasks_hash", SanityHarnessHashes.ofTasks(results, hashes))
        .put("results_hash", SanityHarnessHashes.ofResults(results));
    return attestation;
  }

  ObjectNode submission(JsonNode attestation) {
    ObjectNode fields = summary();
    JsonNode groups = fields.path("by_language");
    ObjectNode languages = fields.putObject("by_language");
    groups.forEachEntry(
        (language, group) -> languages.set(language, SanityHarnessLayout.LANGUAGE.arrange(group)));
    fields.set("total_duration_seconds", fields.get("duration_seconds"));
    fields.set("harness_version", attestation.path("harness").get("version"));
    fields.set("weight_version", attestation.path("harness").get("weight_version"));
    fields.setAll(attestation.path("integrity").asObject());
    return SanityHarnessLayout.SUBMISSION.arrange(fields);
  }
}
