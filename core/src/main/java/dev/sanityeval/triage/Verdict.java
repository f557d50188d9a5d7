package dev.sanityeval.triage;

/** What a call's result comes to. */
sealed interface Verdict {
  enum Fine implements Verdict {
    NO_FAILURE,
    /** A code other than 0 that is an answer. */
    EXPECTED_EXIT
  }

  /**
   * @param evidence a line of the output, not yet redacted
   * @param subject what it was about, such as a program's name; may be empty
   */
  record Failure(Rule rule, String evidence, String subject) implements Verdict {}
}
