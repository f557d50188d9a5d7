package dev.sanityeval.gateway.server;

/** What the caps say to one call. */
sealed interface Admission {
  /** The call may be sent. Close this when it has ended. */
  record Granted(Budget.Reservation ofTrial, Budget.Reservation ofRun)
      implements Admission, AutoCloseable {
    @Override
    public void close() {
      ofTrial.close();
      ofRun.close();
    }
  }

  record Refused(Cutoff cutoff) implements Admission {}

  /** The calls that are open could reach a cap, so this one must wait until one of them ends. */
  record Deferred() implements Admission {}
}
