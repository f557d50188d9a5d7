package dev.sanityeval.sandbox;

import java.time.Duration;

/** Watches a running command from outside. The sandbox asks it several times a second. */
public interface Minder {
  /** Leaves the command to its timeout. */
  Minder NONE = () -> false;

  /** Whether the command should be ended now. */
  boolean callsHalt();

  /** How much of the time so far does not count toward the timeout. */
  default Duration credit() {
    return Duration.ZERO;
  }
}
