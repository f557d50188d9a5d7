package dev.sanityeval.cli;

/** The exit codes, on which users' scripts rely. */
final class ExitCode {
  /** Done, whatever the score. */
  static final int DONE = 0;

  static final int CHECK_FAILED = 1;
  static final int WRONG_INPUT = 2;

  /** The environment or the provider left trials unscored, or kept the run from starting. */
  static final int ENVIRONMENT = 3;

  static final int INTERRUPTED = 130;

  private ExitCode() {}
}
