package dev.sanityeval.eval;

import dev.sanityeval.agent.ResolvedAgent;
import dev.sanityeval.domain.trial.JournalEntry;
import dev.sanityeval.eval.plan.Plan;
import dev.sanityeval.eval.store.TrialFolder;
import dev.sanityeval.eval.trial.CircuitBreaker;
import dev.sanityeval.eval.trial.ResumeGuard;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Carries out the trials of one plan. Several threads call it at once. */
public interface TrialExecutor extends Closeable {
  /**
   * Does what must be done before the first token is spent.
   *
   * @param results the plan's folder
   */
  void prepare(List<Plan.Trial> trials, ResumeGuard resumeGuard, Path results) throws IOException;

  /** Empty if only {@code --parallel} limits it. */
  Optional<Quota> quota(Plan.Trial trial);

  /**
   * Fills the folder, and adds what the trial spends to the brake's budget.
   *
   * @param earlierTries how often the journal has this trial already
   * @throws IOException if the results cannot be kept; the trial then has not happened
   */
  JournalEntry run(Plan.Trial trial, long earlierTries, TrialFolder folder, CircuitBreaker breaker)
      throws IOException;

  /** How many trials may use a provider at a time. */
  record Quota(String provider, int parallel) {
    public static Optional<Quota> of(ResolvedAgent resolvedAgent) {
      return resolvedAgent
          .provider()
          .flatMap(provider -> provider.maxParallel().map(max -> new Quota(provider.name(), max)));
    }
  }
}
