package dev.sanityeval.cases;

/**
 * What a check saw.
 *
 * @param actual what happened, in words
 */
record Finding(Truth truth, String actual) {
  /** Whether what the check describes is so. */
  enum Truth {
    TRUE,
    FALSE,
    /** What it would look at is not there, so it fails even if it is negated. */
    VOID,
    /** Through no fault of the agent, so the case gets no score. */
    UNKNOWN
  }

  static Finding of(boolean holds, String actual) {
    return new Finding(holds ? Truth.TRUE : Truth.FALSE, actual);
  }
}
