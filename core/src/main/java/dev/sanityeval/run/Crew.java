package dev.sanityeval.run;

import dev.sanityeval.agent.Contestant;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Carries out the trials of one plan. Several threads call it at once. */
public interface Crew extends Closeable {
  /**
   * Does what must be done before the first token is spent.
   *
   * @param results the plan's folder
   */
  void prepare(List<Plan.Trial> trials, Sameness sameness, Path results) throws IOException;

  /** Empty if only {@code --parallel} limits it. */
  Optional<Quota> quota(Plan.Trial trial);

  /**
   * Fills the folder, and adds what the trial spends to the brake's budget.
   *
   * @param earlierTries how often the journal has this trial already
   * @throws IOException if the results cannot be kept; the trial then has not happened
   */
  JournalEntry run(Plan.Trial trial, long earlierTries, TrialFolder folder, Brake brake)
      throws IOException;

  /** How many trials may use a provider at a time. */
  record Quota(String provider, int atATime) {
    static Optional<Quota> of(Contestant contestant) {
      return contestant
          .provider()
          .flatMap(
              provider -> provider.maxParallel().map(most -> new Quota(provider.name(), most)));
    }
  }
}
