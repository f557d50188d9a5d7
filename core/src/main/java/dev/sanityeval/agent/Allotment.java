package dev.sanityeval.agent;

import dev.sanityeval.process.Cancelled;
import dev.sanityeval.process.Processes;
import dev.sanityeval.sandbox.Exit;
import java.time.Duration;
import java.util.function.Supplier;

/** The time that one attempt of the native agent has. */
final class Allotment {
  private final long started = System.nanoTime();
  private final Duration timeout;
  private final Supplier<Duration> credit;
  private final Processes processes;

  /**
   * @param credit how much of the time so far does not count
   */
  Allotment(Duration timeout, Supplier<Duration> credit, Processes processes) {
    this.timeout = timeout;
    this.credit = credit;
    this.processes = processes;
  }

  Duration elapsed() {
    return Duration.ofNanos(System.nanoTime() - started);
  }

  Duration left() {
    return timeout.plus(credit.get()).minus(elapsed());
  }

  /**
   * @throws Cancelled if the run was interrupted
   */
  boolean isUsedUp() {
    processes.checkCancelled();
    return !left().isPositive();
  }

  void check() throws Stopped {
    if (isUsedUp()) {
      throw new Stopped(Exit.Ending.TIME_LIMIT);
    }
  }
}
