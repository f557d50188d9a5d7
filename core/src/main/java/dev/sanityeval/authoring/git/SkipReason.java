package dev.sanityeval.authoring.git;

/** Why a change gave no task. The tally shows each label, and JSON has the name in lower case. */
public enum SkipReason {
  NO_PARENT("had no parent"),
  NO_TEST_CHANGE("changed no test"),
  NO_SOURCE_CHANGE("changed no source"),
  REPEATED("repeated a later change"),
  IN_HISTORY("restored earlier code, which an agent could read in the history"),
  UNCLEAR("said too little for a stranger (see --rewrite and --keep-unclear)"),
  UNFAIR_TESTS(
      "had only tests of private names or of unstated wording (see --rewrite and --keep-unclear)"),
  UNUSABLE_FILES("had files or needed a runtime that a task cannot have"),
  SETUP_FAILED("could not be set up"),
  TIMED_OUT("ran out of time (see --test-timeout)"),
  TESTS_FAIL("had tests that fail with the change"),
  TESTS_NOT_RUN("had tests that the test command does not run (see --test)"),
  TESTS_PASS_BEFORE("had tests that pass without the change"),
  FLAKY("had only flaky tests for the change"),
  UNSOUND("failed the check of the task");

  private final String label;

  SkipReason(String label) {
    this.label = label;
  }

  /** Follows a number of changes. */
  public String label() {
    return label;
  }

  /** Whether the cause may be the machine or the flags, and not the change. */
  boolean isFailure() {
    return this == SETUP_FAILED || this == TIMED_OUT || this == TESTS_FAIL;
  }
}
