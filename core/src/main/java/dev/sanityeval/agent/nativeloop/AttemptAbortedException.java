package dev.sanityeval.agent.nativeloop;

import dev.sanityeval.domain.trial.ExitStatus;

/** Ends an attempt of the native agent, with every sub-agent in it. */
final class AttemptAbortedException extends Exception {
  private static final long serialVersionUID = 1;

  final ExitStatus.Reason reason;

  AttemptAbortedException(ExitStatus.Reason reason) {
    super(null, null, false, false);
    this.reason = reason;
  }
}
