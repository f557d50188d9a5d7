package dev.sanityeval.results.toolerrors;

import dev.sanityeval.domain.trace.NormalizedToolCall;
import dev.sanityeval.domain.trace.TraceLine;
import dev.sanityeval.results.toolerrors.LoggedResult.State;
import dev.sanityeval.support.errors.Wording;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/** Reads a trial's trace.jsonl, whose outputs are still wrapped in the agent CLI's own format. */
final class TraceLog {
  private static final String BLOCKED = Wording.nameOf(TraceLine.Status.BLOCKED);
  static final Set<String> KEYS = Set.of("ts", "tool", "agent_tool", "reason", "failed");

  private TraceLog() {}

  static boolean read(JsonNode line, CallResultPairing pairing) {
    if (!line.has("ts") || !line.has("tool") || !line.has("status")) {
      return false;
    }
    String time = line.path("ts").asString("");
    LoggedCall call = LoggedCall.of(line.path("tool").asString(""), line.path("input"), time);
    boolean failed = line.path("failed").asBoolean(false);
    pairing.completeCall(call, result(call, line, line.path("output").asString(""), failed));
    return true;
  }

  /**
   * @param metadata may have {@code agent_tool}, and the policy's {@code status} and {@code reason}
   * @param marked whether the result went to the model as an error
   */
  static LoggedResult result(LoggedCall call, JsonNode metadata, String output, boolean marked) {
    if (metadata.path("status").asString("").equals(BLOCKED)) {
      return LoggedResult.of(State.DENIED, metadata.path("reason").asString(output));
    }
    // The agents whose tool has this name mark every command that fails.
    if (!marked && metadata.path("agent_tool").asString("").equals(NormalizedToolCall.BASH)) {
      return LoggedResult.of(State.SUCCEEDED, output);
    }
    return OutputUnwrapper.any(call, output, marked);
  }
}
