package dev.sanityeval.eval.store;

import static java.util.stream.Collectors.groupingBy;

import dev.sanityeval.domain.run.RunConfig;
import dev.sanityeval.domain.trial.JournalEntry;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.Json;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A run as {@link RunStore} read it. Every report is a function of this. */
public record RunRecord(
    Path folder, RunConfig config, List<JournalEntry> entries, String journalHash) {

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
        throw Json.damaged(PlanFile.FILE, run.name() + " does not follow the repeat before it");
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

  /** The name of its folder, which tells it from the other runs of its plan. */
  public String name() {
    return FileOps.name(folder);
  }

  /** Every planned trial, in the order of the plan. */
  public List<StoredTrial> trials() {
    Map<String, List<JournalEntry>> tries =
        entries.stream().collect(groupingBy(entry -> entry.result().id()));
    List<StoredTrial> trials = new ArrayList<>();
    for (RunConfig.PlannedTask task : config.plan()) {
      List<JournalEntry> own = new ArrayList<>(tries.getOrDefault(task.id(), List.of()));
      JournalEntry last = own.isEmpty() ? null : own.removeLast();
      trials.add(
          new StoredTrial(folder, task, last, own.stream().map(JournalEntry::result).toList()));
    }
    return trials;
  }

  /** The last entry of each trial that has one, in the order of the plan. */
  public Map<String, JournalEntry> latest() {
    Map<String, JournalEntry> latest = new LinkedHashMap<>();
    for (StoredTrial trial : trials()) {
      if (trial.last() != null) {
        latest.put(trial.task().id(), trial.last());
      }
    }
    return latest;
  }
}
