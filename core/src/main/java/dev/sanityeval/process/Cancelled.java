package dev.sanityeval.process;

/** The user stopped the command. Whatever was under way is void, and nobody's failure. */
public final class Cancelled extends RuntimeException {
  public Cancelled() {
    super("interrupted");
  }

  /** For a thread that was interrupted while it waited. */
  public static Cancelled by(InterruptedException e) {
    Thread.currentThread().interrupt();
    Cancelled cancelled = new Cancelled();
    cancelled.initCause(e);
    return cancelled;
  }
}
