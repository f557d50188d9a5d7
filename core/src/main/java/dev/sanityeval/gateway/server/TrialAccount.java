package dev.sanityeval.gateway.server;

import dev.sanityeval.domain.usage.UsageReport;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * All that one try of a trial spends: the ledgers of its agent and of its judges. It outlives their
 * endpoints, so an error in any stage loses no usage.
 */
public final class TrialAccount {
  /** Why the usage is being recorded. */
  public enum Event {
    /** A request is about to be sent to a provider, and is not sent if recording fails. */
    CALL_STARTS,
    /** A response has reported more usage, or a script is answering. */
    PROGRESS,
    /** A response from a provider is complete, or will not be. */
    CALL_ENDS
  }

  /** Keeps the usage where it outlives this process. Calls to it do not overlap. */
  public interface Recorder {
    /**
     * @param usage the whole try's so far; a lower bound while a call is open
     */
    void record(UsageReport usage, Event event) throws IOException;
  }

  private final Budget run;
  private final Recorder recorder;
  private final List<UsageLedger> ledgers = new CopyOnWriteArrayList<>();
  private volatile @Nullable IOException failure;

  /**
   * @param run the budget that all trials share
   */
  public TrialAccount(Budget run, Recorder recorder) {
    this.run = run;
    this.recorder = recorder;
  }

  Budget run() {
    return run;
  }

  void add(UsageLedger ledger) {
    ledgers.add(ledger);
  }

  /** Empty if no endpoint of the try had a model. */
  public Optional<UsageReport> usage() {
    return ledgers.stream().map(UsageLedger::usageReport).reduce(UsageReport::plus);
  }

  synchronized void record(Event event) throws IOException {
    if (event == Event.CALL_STARTS) {
      requireRecorded();
    }
    try {
      recorder.record(usage().orElseThrow(), event);
    } catch (IOException e) {
      failure = e;
      throw e;
    }
  }

  boolean hasFailed() {
    return failure != null;
  }

  /**
   * @throws IOException if usage could not be recorded; the agent was then cut off from its model,
   *     so the try must not be scored
   */
  public void requireRecorded() throws IOException {
    IOException failed = failure;
    if (failed != null) {
      throw failed;
    }
  }
}
