package dev.sanityeval.domain.trace;

import dev.sanityeval.gateway.trace.ExitCodePatterns;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * One line of trace.jsonl. docs/results.md describes each field.
 *
 * @param step the call's place among the trial's calls, from 1
 * @param output null for a call whose result never went back to the model
 * @param role the one that made the call; null for the policy's top level
 */
public record TraceLine(
    int formatVersion,
    int step,
    String ts,
    String tool,
    String agentTool,
    JsonNode input,
    String status,
    @Nullable String reason,
    @Nullable String hook,
    @Nullable String output,
    boolean failed,
    @Nullable String role) {

  public TraceLine with(String result, boolean error) {
    return new TraceLine(
        formatVersion,
        step,
        ts,
        tool,
        agentTool,
        input,
        status,
        reason,
        hook,
        result,
        error || ExitCodePatterns.showFailure(agentTool, result),
        role);
  }

  public TraceLine with(PolicyDecision decision, UnaryOperator<String> clean) {
    return new TraceLine(
        formatVersion,
        step,
        ts,
        tool,
        agentTool,
        input,
        decision.allowed() ? "allowed" : "blocked",
        Optional.ofNullable(decision.reason()).map(clean).orElse(reason),
        decision.hook(),
        output,
        failed,
        role);
  }
}
