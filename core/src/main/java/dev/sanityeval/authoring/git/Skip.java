package dev.sanityeval.authoring.git;

/** Ends the work on one change, which gives no task. Its message is the reason, for the user. */
final class Skip extends Exception {
  final SkipReason reason;

  /** What the failing command printed; may be empty. */
  final String log;

  Skip(SkipReason reason, String message) {
    this(reason, message, "");
  }

  Skip(SkipReason reason, String message, String log) {
    super(message);
    this.reason = reason;
    this.log = log;
  }
}
