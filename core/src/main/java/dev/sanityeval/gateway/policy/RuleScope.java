package dev.sanityeval.gateway.policy;

/** The part of a rule after its colon. */
interface RuleScope {
  boolean alwaysMatches(String subject);

  /** Returns true when in doubt, as a deny or an ask rule must. */
  default boolean mayMatch(String subject) {
    return alwaysMatches(subject);
  }
}
