package dev.sanityeval.gateway.policy;

/** The part of a rule after its colon. */
interface RuleScope {
  boolean surelyCovers(String subject);

  /** Errs toward yes, as a rule that forbids must. */
  default boolean mayCover(String subject) {
    return surelyCovers(subject);
  }
}
