package dev.sanityeval.results.export;

import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.eval.store.RunConsistency;
import dev.sanityeval.eval.store.RunRecord;
import dev.sanityeval.eval.store.RunStore;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.process.ShellQuoting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Exports a run, or each run of a plan. */
public final class Exporter {
  private Exporter() {}

  /**
   * @return the files that were written
   * @throws InputException if the run cannot be read or the output not be used; nothing is then
   *     written
   */
  public static List<Path> export(
      CommandContext context, Path folder, ExportFormat format, Path output) throws IOException {
    if (!Files.isDirectory(folder)) {
      throw new InputException(
          "%s: %s, so it holds no run. Name a folder that `sanity eval` made."
              .formatted(folder, Files.exists(folder) ? "is not a folder" : "does not exist"));
    }
    List<RunRecord> runs = RunStore.readAll(folder);
    // Nobody can check an export against the journal, so it must not pass on a false score.
    runs.forEach(RunConsistency::require);
    RunStore.warnOfChangedJournals(folder, context.environment(), context.notices());
    runs.forEach(run -> warnIfIncomplete(run, context));
    try (ExportDestination destination =
        new ExportDestination(folder, output, context.environment())) {
      format.writer().write(runs, destination, context);
      return destination.finish(context.notices());
    }
  }

  private static void warnIfIncomplete(RunRecord run, CommandContext context) {
    long unscored = run.trials().stream().filter(trial -> !trial.settled()).count();
    if (unscored > 0) {
      String shown = ShellQuoting.quote(context.environment().show(run.folder()));
      String warning =
          "%s: the run is incomplete, with no score for %d of %s. `sanity eval --resume` finishes it."
              .formatted(shown, unscored, Wording.count(run.config().plan().size(), "trial"));
      context.notices().warn(warning);
    }
  }
}
