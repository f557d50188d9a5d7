package dev.sanityeval.results.export;

import dev.sanityeval.domain.run.RunConfig;
import dev.sanityeval.eval.store.RunRecord;
import dev.sanityeval.results.report.RunSummary;
import dev.sanityeval.results.report.SummaryText;
import dev.sanityeval.support.io.FileOps;
import java.nio.file.Path;
import java.util.List;

/**
 * A run whose folder has been checked.
 *
 * @param inPlan whether it is exported as one of a plan's runs
 */
record ExportedRun(RunRecord record, List<ExportedTrial> trials, boolean inPlan) {
  RunConfig config() {
    return record.config();
  }

  Path folder() {
    return record.folder();
  }

  /** Tells it from the other runs of its plan. */
  String name() {
    return FileOps.name(folder());
  }

  /** Where its files go in an export that is a folder. */
  Path below(Path output) {
    return inPlan ? output.resolve(name()) : output;
  }

  boolean complete() {
    return trials.stream().allMatch(ExportedTrial::settled);
  }

  /** What a reader must know before relying on its score. */
  List<String> caveats() {
    return SummaryText.caveats(List.of(RunSummary.of(record)));
  }
}
