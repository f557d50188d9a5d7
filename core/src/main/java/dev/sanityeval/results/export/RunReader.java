package dev.sanityeval.results.export;

import dev.sanityeval.domain.run.RunConfig;
import dev.sanityeval.domain.trial.JournalEntry;
import dev.sanityeval.domain.trial.TrialResult;
import dev.sanityeval.eval.store.Journal;
import dev.sanityeval.eval.store.PlanFile;
import dev.sanityeval.eval.store.RunRecord;
import dev.sanityeval.results.attest.JournalGaps;
import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Notices;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.Json;
import dev.sanityeval.support.process.ShellQuoting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads a run or a plan from a folder that anyone may have made, and says what is amiss in it. */
final class RunReader {

  private final ProcessEnvironment environment;
  private final Notices notices;

  RunReader(ProcessEnvironment environment, Notices notices) {
    this.environment = environment;
    this.notices = notices;
  }

  /**
   * @throws InputException if the folder holds no run, a damaged one, or one of a later format
   */
  List<ExportedRun> read(Path folder) throws IOException {
    if (!Files.isDirectory(folder)) {
      throw new InputException(
          "%s: %s, so it holds no run. Name a folder that `sanity eval` made."
              .formatted(folder, Files.exists(folder) ? "is not a folder" : "does not exist"));
    }
    boolean plan = PlanFile.isIn(folder);
    List<ExportedRun> runs = new ArrayList<>();
    for (Path member : PlanFile.runsIn(folder)) {
      RunRecord record = RunRecord.read(member);
      checkPlan(record);
      checkJournal(record);
      ExportedRun run = new ExportedRun(record, ExportedTrial.of(record), plan);
      warnOfGaps(run);
      runs.add(run);
    }
    return runs;
  }

  private static void checkPlan(RunRecord run) {
    String file = run.folder().resolve(RunConfig.FILE).toString();
    if (run.config().plan().isEmpty()) {
      throw Json.damaged(file, "it plans no trial");
    }
    Set<String> ids = new HashSet<>();
    Set<String> folders = new HashSet<>();
    for (RunConfig.PlannedTask task : run.config().plan()) {
      // The name becomes part of a path, both to read and to write.
      if (!task.folder().matches("[\\p{L}\\p{N}][\\p{L}\\p{M}\\p{N}._+-]*")) {
        throw Json.damaged(file, "the folder of " + task.id() + " is not a plain name");
      }
      if (!ids.add(task.id()) || !folders.add(task.folder())) {
        throw Json.damaged(file, "it plans " + task.id() + " twice");
      }
    }
  }

  /** An export has no journal to be checked against, so it must not pass on a false score. */
  private static void checkJournal(RunRecord run) {
    Map<String, Double> open = new HashMap<>();
    run.config().plan().forEach(task -> open.put(task.id(), task.weight()));
    int line = 0;
    for (JournalEntry entry : run.entries()) {
      String where = run.folder().resolve(Journal.FILE) + ":" + ++line;
      TrialResult result = entry.result();
      Double weight = result.scored() ? open.remove(result.id()) : open.get(result.id());
      if (weight == null) {
        throw Json.damaged(where, result.id() + " was scored twice, or was never planned");
      }
      if (result.scored() && !result.agreesWithItself(weight)) {
        throw Json.damaged(
            where, "the score of " + result.id() + " does not follow from its tests");
      }
    }
  }

  private void warnOfGaps(ExportedRun run) throws IOException {
    JournalGaps.warn(run.folder(), environment, notices);
    String shown = ShellQuoting.quote(environment.show(run.folder()));
    if (!run.complete()) {
      notices.warn(
          "%s: the run is incomplete, with no score for %d of %s. `sanity eval --resume` finishes it."
              .formatted(
                  shown,
                  run.trials().stream().filter(trial -> !trial.settled()).count(),
                  Wording.count(run.trials().size(), "trial")));
    }
  }
}
