package dev.sanityeval.eval.store;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.sanityeval.domain.run.RunConfig;
import dev.sanityeval.domain.trial.JournalEntry;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.io.Blake3;
import dev.sanityeval.support.io.BoundedFiles;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A run as its folder records it. Every report is a function of this. */
public record RunRecord(
    Path folder, RunConfig config, List<JournalEntry> entries, String journalHash) {
  private static final int MAX_CONFIG_MEBIBYTES = 16;
  private static final int MAX_JOURNAL_MEBIBYTES = 256;

  /**
   * @throws InputException if the folder holds no run that this release can read
   */
  public static RunRecord read(Path folder) throws IOException {
    RunConfig config = readConfig(folder);
    Path journal = folder.resolve(Journal.FILE);
    if (!Files.exists(journal, NOFOLLOW_LINKS)) {
      throw new InputException(journal + ": is missing. Restore it from a copy.");
    }
    BoundedFiles.require(folder, Journal.FILE, MAX_JOURNAL_MEBIBYTES);
    return new RunRecord(folder, config, Journal.read(journal), Blake3.of(journal));
  }

  /** A run, or each run of a plan. */
  public static List<RunRecord> readAll(Path folder) throws IOException {
    List<RunRecord> runs = new ArrayList<>();
    for (Path run : PlanFile.runsIn(folder)) {
      runs.add(read(run));
    }
    return runs;
  }

  /**
   * The runs of a plan, with each agent's repeats together.
   *
   * @throws InputException if a repeat does not follow the one before it
   */
  public static List<List<RunRecord>> byAgent(List<RunRecord> runs) {
    List<List<RunRecord>> agents = new ArrayList<>();
    for (RunRecord run : runs) {
      if (agents.isEmpty() || run.config().repeat() == 1) {
        agents.add(new ArrayList<>());
      } else if (!run.follows(agents.getLast().getLast())) {
        throw Json.damaged(
            PlanFile.FILE, FileOps.name(run.folder()) + " does not follow the repeat before it");
      }
      agents.getLast().add(run);
    }
    return agents;
  }

  private boolean follows(RunRecord earlier) {
    return config.repeat() == earlier.config.repeat() + 1
        && config.createdAt().equals(earlier.config.createdAt())
        && earlier.config.changesIn(config).isEmpty();
  }

  public static RunConfig readConfig(Path folder) {
    Path file = folder.resolve(RunConfig.FILE);
    if (!Files.exists(file, NOFOLLOW_LINKS)) {
      throw new InputException(
          "%s: holds no run, for it has no %s. Name a folder that `sanity eval` made."
              .formatted(folder, RunConfig.FILE));
    }
    return Json.read(
        BoundedFiles.require(folder, RunConfig.FILE, MAX_CONFIG_MEBIBYTES), RunConfig.class);
  }

  /** The last entry of each trial that has one, in the order of the plan. */
  public Map<String, JournalEntry> latest() {
    Map<String, JournalEntry> last = new HashMap<>();
    entries.forEach(entry -> last.put(entry.result().id(), entry));
    Map<String, JournalEntry> ordered = new LinkedHashMap<>();
    for (RunConfig.PlannedTask task : config.plan()) {
      JournalEntry entry = last.get(task.id());
      if (entry != null) {
        ordered.put(task.id(), entry);
      }
    }
    return ordered;
  }
}
