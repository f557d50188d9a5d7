package dev.sanityeval.eval.store;

import dev.sanityeval.domain.run.RunConfig;
import dev.sanityeval.domain.trial.JournalEntry;
import dev.sanityeval.domain.trial.TrialResult;
import dev.sanityeval.support.errors.Wording;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A planned trial with its journal entries. {@link RunStore} reads its files.
 *
 * @param last null for a trial that has not run
 * @param earlier the unscored tries before the last
 */
public record StoredTrial(
    Path runFolder,
    RunConfig.PlannedTask task,
    @Nullable JournalEntry last,
    List<TrialResult> earlier) {

  public static final String NOT_RUN = "not_run";

  public Optional<TrialResult> result() {
    return Optional.ofNullable(last).map(JournalEntry::result);
  }

  public boolean skipped() {
    return task.skipped() != null;
  }

  public boolean scored() {
    return result().filter(TrialResult::scored).isPresent();
  }

  /** Whether a resumed run would leave it as it is. */
  public boolean settled() {
    return scored() || skipped();
  }

  /** As in summary.json, or {@link #NOT_RUN}. */
  public String status() {
    return result().map(result -> Wording.nameOf(result.status())).orElse(NOT_RUN);
  }
}
