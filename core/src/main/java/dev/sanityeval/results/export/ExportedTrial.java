package dev.sanityeval.results.export;

import dev.sanityeval.domain.run.RunConfig;
import dev.sanityeval.domain.trial.JournalEntry;
import dev.sanityeval.domain.trial.TrialResult;
import dev.sanityeval.domain.usage.Usage;
import dev.sanityeval.eval.store.RunRecord;
import dev.sanityeval.support.errors.Wording;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A planned trial, with what the journal has on it.
 *
 * @param last null for a trial that has not run
 * @param earlier the unscored tries before the last
 */
record ExportedTrial(
    RunConfig.PlannedTask task, @Nullable JournalEntry last, List<TrialResult> earlier) {

  /** In the order of the plan. */
  static List<ExportedTrial> of(RunRecord run) {
    Map<String, List<JournalEntry>> tries =
        run.entries().stream().collect(Collectors.groupingBy(entry -> entry.result().id()));
    List<ExportedTrial> trials = new ArrayList<>();
    for (RunConfig.PlannedTask task : run.config().plan()) {
      List<JournalEntry> own = new ArrayList<>(tries.getOrDefault(task.id(), List.of()));
      JournalEntry last = own.isEmpty() ? null : own.removeLast();
      trials.add(new ExportedTrial(task, last, own.stream().map(JournalEntry::result).toList()));
    }
    return trials;
  }

  /** Empty where no call went through the gateway, since the zeros then say nothing. */
  static Optional<Usage> usageOf(TrialResult result) {
    return result.ledger() == null && result.usage().equals(Usage.NONE)
        ? Optional.empty()
        : Optional.of(result.usage());
  }

  Optional<TrialResult> result() {
    return Optional.ofNullable(last).map(JournalEntry::result);
  }

  boolean skipped() {
    return task.skipped() != null;
  }

  boolean settled() {
    return scored() || skipped();
  }

  boolean scored() {
    return result().filter(TrialResult::scored).isPresent();
  }

  String status() {
    return result().map(result -> Wording.nameOf(result.status())).orElse("not_run");
  }
}
