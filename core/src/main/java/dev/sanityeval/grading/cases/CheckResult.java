package dev.sanityeval.grading.cases;

/**
 * What a check saw.
 *
 * @param actual what happened, in words
 */
record CheckResult(Truth truth, String actual) {
  /** Whether what the check describes is so. */
  enum Truth {
    TRUE,
    FALSE,
    /** What it would look at is not there, so it fails even if it is negated. */
    VOID,
    /** Through no fault of the agent, so the case gets no score. */
    UNKNOWN
  }

  static CheckResult of(boolean holds, String actual) {
    return new CheckResult(holds ? Truth.TRUE : Truth.FALSE, actual);
  }
}
