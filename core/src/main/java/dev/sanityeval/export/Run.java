package dev.sanityeval.export;

import dev.sanityeval.report.Phrases;
import dev.sanityeval.report.Summary;
import dev.sanityeval.run.RunConfig;
import dev.sanityeval.run.RunRecord;
import dev.sanityeval.storage.Trees;
import java.nio.file.Path;
import java.util.List;

/**
 * A run whose folder has been checked.
 *
 * @param inPlan whether it is exported as one of a plan's runs
 */
record Run(RunRecord record, List<Trial> trials, boolean inPlan) {
  RunConfig config() {
    return record.config();
  }

  Path folder() {
    return record.folder();
  }

  /** Tells it from the other runs of its plan. */
  String name() {
    return Trees.name(folder());
  }

  /** Where its files go in an export that is a folder. */
  Path below(Path output) {
    return inPlan ? output.resolve(name()) : output;
  }

  boolean complete() {
    return trials.stream().allMatch(Trial::settled);
  }

  /** What a reader must know before relying on its score. */
  List<String> caveats() {
    return Phrases.caveats(List.of(Summary.of(record)));
  }
}
