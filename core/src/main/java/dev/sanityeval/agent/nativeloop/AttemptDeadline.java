package dev.sanityeval.agent.nativeloop;

import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.support.process.CancelledException;
import dev.sanityeval.support.process.Processes;
import java.time.Duration;
import java.util.function.Supplier;

/** The time that one attempt of the native agent has. */
final class AttemptDeadline {
  private final long started = System.nanoTime();
  private final Duration timeout;
  private final Supplier<Duration> credit;
  private final Processes processes;

  /**
   * @param credit how much of the time so far does not count
   */
  AttemptDeadline(Duration timeout, Supplier<Duration> credit, Processes processes) {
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
   * @throws CancelledException if the run was interrupted
   */
  boolean isUsedUp() {
    processes.checkCancelled();
    return !left().isPositive();
  }

  void check() throws AttemptAbortedException {
    if (isUsedUp()) {
      throw new AttemptAbortedException(ExitStatus.Reason.TIME_LIMIT);
    }
  }
}
