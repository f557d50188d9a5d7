package dev.sanityeval.domain.trial;

/** What became of one test, from best to worst. */
public enum TestStatus {
  PASSED,
  SKIPPED,
  /** Expected, and not in a report that can be believed. */
  MISSING,
  FAILED
}
