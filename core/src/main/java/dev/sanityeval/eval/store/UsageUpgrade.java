package dev.sanityeval.eval.store;

import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The part of {@link FormatUpgrade} that adds {@code known_cost_usd} and {@code lower_bound}. */
final class UsageUpgrade {
  private static final String KNOWN_COST = "known_cost_usd";
  private static final String LOWER_BOUND = "lower_bound";
  private static final Set<String> CUT_STREAMS = Set.of("stream_error", "stall");

  private UsageUpgrade() {}

  /**
   * Release 0.1.0 did not note which calls were cut off. A trial's figures are a lower bound if an
   * answer stated no usage, its stream broke or stalled, or its agent timed out.
   */
  static void ofTrial(JsonNode trial) {
    if (!(trial.path("usage") instanceof ObjectNode total) || total.has(LOWER_BOUND)) {
      return;
    }
    JsonNode ledger = trial.path("ledger");
    boolean lowerBound =
        ledger.path("requests").asLong(0) > 0
            && (ledger.path("requests_without_usage").asLong(0) > 0
                || trial.path("agent_timed_out").asBoolean(false)
                || CUT_STREAMS.contains(trial.at("/failure/kind").asString("")));
    for (JsonNode usage : trial.findParents("cached_input_tokens")) {
      usage.asObject().put(KNOWN_COST, cost(usage)).put(LOWER_BOUND, lowerBound);
    }
    if (ledger instanceof ObjectNode calls) {
      calls.put(LOWER_BOUND, lowerBound);
      total.put(
          KNOWN_COST,
          calls.path("models").valueStream().mapToDouble(use -> cost(use.path("usage"))).sum());
    }
  }

  private static double cost(JsonNode usage) {
    return usage.path("cost_usd").asDouble(0);
  }

  /** For a file that {@code verify} recomputes. */
  static void ofReport(JsonNode report) {
    for (JsonNode usage : report.findParents("cached_input_tokens")) {
      usage.asObject().putIfAbsent(KNOWN_COST, FormatUpgrade.NOT_RECORDED);
      usage.asObject().putIfAbsent(LOWER_BOUND, FormatUpgrade.NOT_RECORDED);
    }
    for (JsonNode trial : report.path("tasks")) {
      if (trial.path("ledger") instanceof ObjectNode ledger) {
        ledger.putIfAbsent(LOWER_BOUND, FormatUpgrade.NOT_RECORDED);
      }
    }
  }
}
