package dev.sanityeval.policy;

/** The part of a rule after its colon. */
interface Scope {
  boolean surelyCovers(String subject);

  /** Errs toward yes, as a rule that forbids must. */
  default boolean mayCover(String subject) {
    return surelyCovers(subject);
  }
}
