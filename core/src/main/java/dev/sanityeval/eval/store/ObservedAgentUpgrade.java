package dev.sanityeval.eval.store;

import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The part of {@link FormatUpgrade} that adds what really ran, and the discarded tries. */
final class ObservedAgentUpgrade {
  private static final String MAIN_MODEL = "main_model";
  private static final List<String> FIELDS =
      List.of(MAIN_MODEL, "models_answered", "agent_versions", "discarded_tries");

  private ObservedAgentUpgrade() {}

  static void ofSummary(JsonNode summary) {
    if (summary instanceof ObjectNode older && !older.has(MAIN_MODEL)) {
      FIELDS.forEach(field -> older.set(field, FormatUpgrade.NOT_RECORDED));
    }
  }

  /** In 0.1.0, {@code model} was always the one asked for. */
  static void ofSubmission(JsonNode submission) {
    if (submission instanceof ObjectNode older && !older.has(MAIN_MODEL)) {
      ofSummary(older);
      older.set("requested_model", older.get("model"));
      older.set("model", FormatUpgrade.NOT_RECORDED).set("warnings", FormatUpgrade.NOT_RECORDED);
    }
  }

  /** In 0.1.0, a label never named the main model. The agent and the model are still compared. */
  static void ofComparison(JsonNode comparison) {
    if (comparison.findValue(MAIN_MODEL) != null) {
      return;
    }
    for (JsonNode run : comparison.path("runs")) {
      ofSummary(run);
      forget(run, "label");
    }
    for (JsonNode pair : comparison.path("pairs")) {
      forget(pair, "a");
      forget(pair, "b");
    }
  }

  private static void forget(JsonNode holder, String field) {
    if (holder instanceof ObjectNode object) {
      object.set(field, FormatUpgrade.NOT_RECORDED);
    }
  }
}
