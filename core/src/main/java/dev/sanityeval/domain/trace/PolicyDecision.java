package dev.sanityeval.domain.trace;

import org.jspecify.annotations.Nullable;

/**
 * What was decided about a tool call.
 *
 * @param reason why it is blocked, or who approved it; null if it was allowed without approval
 * @param hook the name of the hook that blocked it
 */
public record PolicyDecision(boolean allowed, @Nullable String reason, @Nullable String hook) {
  public static final PolicyDecision ALLOWED = new PolicyDecision(true, null, null);

  public static PolicyDecision blocked(String reason) {
    return new PolicyDecision(false, reason, null);
  }

  /** What the model is told in place of a result, if the call was not run. */
  public String refusal() {
    return "This call was blocked and did not run: " + reason + ". Carry on without it.";
  }

  /** The same, if it ran and its result is withheld. */
  public String withholding() {
    return "This call ran, and its result is withheld: " + reason + ".";
  }
}
