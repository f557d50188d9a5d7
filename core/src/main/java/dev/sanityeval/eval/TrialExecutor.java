package dev.sanityeval.eval;

import dev.sanityeval.domain.trial.JournalEntry;
import dev.sanityeval.eval.plan.Plan;
import dev.sanityeval.eval.schedule.Scheduler;
import dev.sanityeval.eval.store.TrialFolder;
import dev.sanityeval.eval.trial.CircuitBreaker;
import dev.sanityeval.eval.trial.ResumeGuard;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Runs the trials of one plan. Several threads call it at once. */
public interface TrialExecutor extends Closeable {
  /**
   * Does what must be done before the first token is spent.
   *
   * @param results the plan's folder
   */
  void prepare(List<Plan.Trial> trials, ResumeGuard resumeGuard, Path results) throws IOException;

  /** The open lane, if only {@code --parallel} limits the trial. */
  Scheduler.Lane lane(Plan.Trial trial);

  /**
   * Fills the folder, and adds what the trial spends to the circuit breaker's budget.
   *
   * @param earlierTries how often the journal has this trial already
   * @throws IOException if the results cannot be kept; the trial then has not happened
   */
  JournalEntry run(Plan.Trial trial, long earlierTries, TrialFolder folder, CircuitBreaker breaker)
      throws IOException;
}
