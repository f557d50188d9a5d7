package dev.sanityeval.policy;

import java.util.List;

/**
 * What the rules alone say of a call.
 *
 * @param reason a clause that names the deciding rule; it holds no path of the user's
 * @param rules those that decided; none if it was the lack of one
 */
public record Ruling(Outcome outcome, String reason, List<Rule> rules) {
  public enum Outcome {
    ALLOWED,
    ASK,
    BLOCKED
  }

  static Ruling blocked(String reason, Rule... rules) {
    return new Ruling(Outcome.BLOCKED, reason, List.of(rules));
  }
}
