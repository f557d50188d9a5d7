package dev.sanityeval.results.toolerrors;

/** What a call's result comes to. */
public sealed interface CallClassification {
  enum Success implements CallClassification {
    NO_FAILURE,
    /** A code other than 0 that is an answer. */
    EXPECTED_EXIT
  }

  /**
   * @param evidence a line of the output, not yet redacted
   * @param subject what it was about, such as a program's name; may be empty
   */
  record Failure(TriageRule rule, String evidence, String subject) implements CallClassification {}
}
