package dev.sanityeval.gateway.policy;

import java.util.List;

/**
 * What the rules alone say of a call.
 *
 * @param reason a clause that names the deciding rule; it holds no path of the user's
 * @param rules those that decided; none if it was the lack of one
 */
public record RuleMatch(Outcome outcome, String reason, List<PolicyRule> rules) {
  public enum Outcome {
    ALLOWED,
    ASK,
    BLOCKED
  }

  static RuleMatch blocked(String reason, PolicyRule... rules) {
    return new RuleMatch(Outcome.BLOCKED, reason, List.of(rules));
  }
}
