package dev.sanityeval.results.toolerrors;

import java.util.Set;
import tools.jackson.databind.JsonNode;

/** Reads an ATIF 1.x trajectory. ATIF has no field for an error, so writers use {@code extra}. */
final class AtifLog {
  static final Set<String> KEYS =
      Set.of(
          "schema_version",
          "step_id",
          "source",
          "is_copied_context",
          "tool_calls",
          "tool_call_id",
          "function_name",
          "arguments",
          "observation",
          "results",
          "source_call_id",
          "extra",
          "failed",
          "is_error",
          "tool_result_is_error",
          "reason",
          "agent_tool");

  private AtifLog() {}

  static boolean read(JsonNode step, CallResultPairing pairing) {
    if (!step.has("step_id") || !step.has("source")) {
      return step.path("schema_version").asString("").startsWith("ATIF-v1.");
    }
    if (step.path("is_copied_context").asBoolean(false)) {
      return true;
    }
    String time = step.path("timestamp").asString("");
    JsonNode calls = step.path("tool_calls");
    JsonNode results = step.path("observation").path("results");
    for (int i = 0; i < calls.size(); i++) {
      JsonNode call = calls.path(i);
      JsonNode result = resultOf(call, results, i == calls.size() - 1);
      String name = call.path("function_name").asString("");
      LoggedCall logged = LoggedCall.of(name, call.path("arguments"), time);
      boolean marked =
          isMarked(result.path("extra")) || (calls.size() == 1 && isMarked(step.path("extra")));
      String output = OutputUnwrapper.text(result.path("content"));
      pairing.completeCall(logged, TraceLog.result(logged, call.path("extra"), output, marked));
    }
    return true;
  }

  /** A result that names no call, such as a terminal's screen, goes with the step's last one. */
  private static JsonNode resultOf(JsonNode call, JsonNode results, boolean last) {
    for (JsonNode result : results) {
      if (result.hasNonNull("source_call_id")
          ? result.path("source_call_id").equals(call.path("tool_call_id"))
          : last) {
        return result;
      }
    }
    return results.path(-1);
  }

  private static boolean isMarked(JsonNode extra) {
    return extra.path("failed").asBoolean(false)
        || extra.path("is_error").asBoolean(false)
        || extra.path("tool_result_is_error").asBoolean(false);
  }
}
