package dev.sanityeval.results.toolerrors;

/** Whether a tool call failed, and why. */
public sealed interface CallClassification {
  enum Success implements CallClassification {
    NO_FAILURE,
    /** A non-zero exit code that is a normal result, such as grep's 1 for no match. */
    EXPECTED_EXIT
  }

  /**
   * @param evidence a line of the output, not yet redacted
   * @param subject what it was about, such as a program's name; may be empty
   */
  record Failure(TriageRule rule, String evidence, String subject) implements CallClassification {}
}
