package dev.sanityeval.domain.trace;

import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * One line of trace.jsonl. docs/results.md describes each field.
 *
 * @param step the call's place among the trial's calls, from 1
 * @param output null for a call whose result never went back to the model
 * @param role the role that made the call; null for the policy's top level
 */
public record TraceLine(
    int formatVersion,
    int step,
    String ts,
    String tool,
    String agentTool,
    JsonNode input,
    Status status,
    @Nullable String reason,
    @Nullable String hook,
    @Nullable String output,
    boolean failed,
    @Nullable String role) {

  /** Whether the policy let the call run, and the model see its result. */
  public enum Status {
    ALLOWED,
    BLOCKED
  }
}
