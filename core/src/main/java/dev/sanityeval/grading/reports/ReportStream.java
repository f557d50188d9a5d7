package dev.sanityeval.grading.reports;

/** Where a test command prints its report. */
public enum ReportStream {
  /** No reference has shown it, so each run's own output decides. */
  UNKNOWN,
  STDOUT,
  STDERR,
  BOTH
}
