package dev.sanityeval.environment.sandbox;

import java.time.Duration;

/** Watches a running command from outside. The sandbox asks it several times a second. */
public interface CommandMonitor {
  /** Leaves the command to its timeout. */
  CommandMonitor NONE = () -> false;

  /** Whether the command should be ended now. */
  boolean shouldStop();

  /** How much of the time so far does not count toward the timeout. */
  default Duration credit() {
    return Duration.ZERO;
  }
}
