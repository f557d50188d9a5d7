package dev.sanityeval.cluster;

import dev.sanityeval.domain.trial.JournalEntry;
import dev.sanityeval.eval.trial.TryRecorder;
import dev.sanityeval.gateway.server.TrialAccount.Event;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.process.CancelledException;
import java.io.IOException;
import org.apache.commons.io.function.IOSupplier;
import org.jspecify.annotations.Nullable;

/** Keeps what a worker's try has spent in the store, so that losing the worker does not lose it. */
final class WorkerTryRecorder implements TryRecorder {
  /** Runs a step again and again while the store cannot be reached. */
  interface Retrier {
    int untilStored(IOSupplier<Integer> step) throws IOException;
  }

  private final StoredTries tries;
  private final Retrier retrier;
  private int number;
  private boolean awaitsFirstUsage;
  private @Nullable JournalEntry unsaved;

  WorkerTryRecorder(StoredTries tries, Retrier retrier) {
    this.tries = tries;
    this.retrier = retrier;
  }

  @Override
  public synchronized void record(JournalEntry ifCutOff, Event event) throws IOException {
    if (event == Event.CALL_STARTS) {
      try {
        var _ = retrier.untilStored(() -> save(ifCutOff));
      } catch (CancelledException e) {
        throw new IOException("the trial was dropped", e);
      }
    } else {
      unsaved = ifCutOff;
      // Some providers report usage in every event, and a write to a bucket is slow.
      if (event == Event.CALL_ENDS || awaitsFirstUsage) {
        flush();
      }
    }
    awaitsFirstUsage = event == Event.CALL_STARTS;
  }

  /** Tries once to save what the store does not have yet. */
  synchronized void flush() {
    try {
      if (unsaved != null) {
        var _ = save(unsaved);
      }
    } catch (EnvironmentException _) {
      // The store has the call as open, so as a lower bound. The next write brings it up to date.
    }
  }

  /** Returns the number of the record. */
  private int save(JournalEntry entry) {
    if (number == 0) {
      number = tries.records().size() + 1;
    }
    tries.putRecord(number, entry);
    unsaved = null;
    return number;
  }

  /** The number of its record, or 0 if it has none. */
  synchronized int number() {
    return number;
  }
}
