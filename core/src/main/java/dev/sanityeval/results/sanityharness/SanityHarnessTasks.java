package dev.sanityeval.results.sanityharness;

import static java.util.Objects.requireNonNull;

import dev.sanityeval.domain.run.RunConfig;
import dev.sanityeval.domain.task.Task;
import dev.sanityeval.domain.task.TaskCatalog;
import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.eval.store.RunRecord;
import dev.sanityeval.eval.store.StoredTrial;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Wording;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * The tasks that the runs scored, each found with the same files that the run used.
 *
 * @param byHash under the hash that the run names
 */
record SanityHarnessTasks(Map<String, Found> byHash) {
  private static final int MAX_NAMED = 5;

  /**
   * @param sanityHarnessHash SanityHarness's {@code task_hash}
   */
  record Found(Task task, String sanityHarnessHash) {}

  /**
   * @throws InputException naming the tasks that are absent, and those whose files differ
   */
  static SanityHarnessTasks find(List<RunRecord> runs, TaskCatalog catalog) {
    Map<String, Task> tasks =
        catalog.tasks().stream().collect(Collectors.toMap(Task::id, task -> task));
    Map<String, Found> found = new HashMap<>();
    Set<String> absent = new TreeSet<>();
    Set<String> different = new TreeSet<>();
    for (StoredTrial trial :
        runs.stream()
            .filter(run -> run.config().cases() == null)
            .flatMap(run -> run.trials().stream())
            .toList()) {
      RunConfig.PlannedTask planned = trial.task();
      if (!trial.scored() || found.containsKey(planned.hash())) {
        continue;
      }
      Task task = tasks.get(planned.id());
      if (task == null) {
        absent.add(planned.id());
        continue;
      }
      TaskContent content = TaskContent.load(task);
      if (content.hash().equals(planned.hash())) {
        found.put(planned.hash(), new Found(task, SanityHarnessHashes.ofTask(content)));
      } else {
        different.add(planned.id());
      }
    }
    if (!absent.isEmpty() || !different.isEmpty()) {
      throw new InputException(
          "SanityHarness's hashes need the files of the tasks that the run used."
              + list(" Not found: ", absent)
              + list(" Found with other files: ", different)
              + " "
              + Wording.oneLine(advice(runs.getFirst().config())));
    }
    return new SanityHarnessTasks(found);
  }

  Found of(StoredTrial scored) {
    return requireNonNull(byHash.get(scored.task().hash()));
  }

  private static String list(String what, Set<String> ids) {
    return ids.isEmpty() ? "" : what + Wording.oneLine(Wording.list(ids, MAX_NAMED)) + ".";
  }

  /** The recorded folder is only named, since a run from elsewhere must not choose what is read. */
  private static String advice(RunConfig config) {
    String recorded = config.sources().tasksDir();
    return recorded == null
        ? "It used the built-in tasks of sanity %s (%s): export with that release, and no --tasks-dir."
            .formatted(config.harness().version(), config.harness().commit())
        : "Name them, as they were then, with --tasks-dir; the run had them in %s."
            .formatted(recorded);
  }
}
