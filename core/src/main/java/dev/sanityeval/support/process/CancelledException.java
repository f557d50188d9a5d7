package dev.sanityeval.support.process;

/** The user stopped the command. Work in progress is discarded, and is not a failure. */
public final class CancelledException extends RuntimeException {
  public CancelledException() {
    super("interrupted");
  }

  /** For a thread that was interrupted while it waited. */
  public static CancelledException by(InterruptedException e) {
    Thread.currentThread().interrupt();
    CancelledException cancelled = new CancelledException();
    cancelled.initCause(e);
    return cancelled;
  }
}
