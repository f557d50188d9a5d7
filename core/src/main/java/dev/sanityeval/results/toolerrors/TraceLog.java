package dev.sanityeval.results.toolerrors;

import dev.sanityeval.domain.trace.NormalizedToolCall;
import dev.sanityeval.results.toolerrors.LoggedResult.State;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/** A trial's trace.jsonl, whose outputs are as the agent's CLI worded them. */
final class TraceLog implements LogFormat {
  @Override
  public String id() {
    return "sanity";
  }

  @Override
  public String description() {
    return "sanity's own runs";
  }

  @Override
  public Set<String> keys() {
    return Set.of("ts", "tool", "agent_tool", "input", "status", "reason", "output", "failed");
  }

  @Override
  public boolean read(JsonNode line, CallResultPairing pairing) {
    if (!line.has("ts") || !line.has("tool") || !line.has("status")) {
      return false;
    }
    LoggedCall call =
        LoggedCall.of(
            line.path("tool").asString(""), line.path("input"), line.path("ts").asString(""));
    pairing.whole(
        call,
        result(call, line, line.path("output").asString(""), line.path("failed").asBoolean(false)));
    return true;
  }

  /**
   * @param facts may have {@code agent_tool}, and the policy's {@code status} and {@code reason}
   * @param marked whether the result went to the model as an error
   */
  static LoggedResult result(LoggedCall call, JsonNode facts, String output, boolean marked) {
    if (facts.path("status").asString("").equals("blocked")) {
      return LoggedResult.of(State.DENIED, facts.path("reason").asString(output));
    }
    // The agents whose tool has this name mark every command that fails.
    if (!marked && facts.path("agent_tool").asString("").equals(NormalizedToolCall.BASH)) {
      return LoggedResult.of(State.SUCCEEDED, output);
    }
    return OutputUnwrapper.any(call, output, marked);
  }
}
