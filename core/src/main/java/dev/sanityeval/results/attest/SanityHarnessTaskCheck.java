package dev.sanityeval.results.attest;

import dev.sanityeval.domain.task.Task;
import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.results.sanityharness.SanityHarnessHashes;
import dev.sanityeval.support.errors.Problems;
import dev.sanityeval.support.errors.Wording;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/**
 * What the tasks at hand say about a SanityHarness attestation's task and solution hashes.
 *
 * @param changed the trials' folders whose solution is not the one attested
 */
record SanityHarnessTaskCheck(List<String> changed, List<String> notes) {
  private static final int MAX_NAMED = 5;

  /**
   * Another task under the same id is a note and no fault: the built-in tasks share ids with that
   * tool's, and no files.
   *
   * @param entries the attestation's {@code tasks}
   */
  static SanityHarnessTaskCheck compare(Path folder, JsonNode entries, List<Task> tasks) {
    Map<String, Task> atHand = tasks.stream().collect(Collectors.toMap(Task::id, task -> task));
    List<String> changed = new ArrayList<>();
    List<String> absent = new ArrayList<>();
    List<String> different = new ArrayList<>();
    List<String> notKept = new ArrayList<>();
    Problems problems = new Problems();
    entries.forEachEntry((id, entry) -> {
      Task task = atHand.get(id);
      if (task == null) {
        absent.add(id);
      } else if (!problems
          .attempt(() -> SanityHarnessHashes.ofTask(TaskContent.load(task)))
          .equals(Optional.of(entry.path("task_hash").asString()))) {
        different.add(id);
      } else if (entry.has("solution_hash")) {
        Optional<String> kept =
            new Problems()
                .attempt(() -> SanityHarnessHashes.ofSolution(task, folder, task.folderName()));
        if (kept.isEmpty()) {
          notKept.add(id);
        } else if (!kept.get().equals(entry.path("solution_hash").asString())) {
          changed.add(task.folderName());
        }
      }
    });
    List<String> notes = new ArrayList<>(problems.all());
    note("Not at hand to compare (see --tasks-dir)", absent, notes);
    note("The run used other files than those at hand (see --tasks-dir) for", different, notes);
    note("The folder holds no solution to compare for", notKept, notes);
    return new SanityHarnessTaskCheck(changed, notes);
  }

  private static void note(String what, List<String> ids, List<String> notes) {
    if (!ids.isEmpty()) {
      notes.add(what + ": " + Wording.list(ids, MAX_NAMED) + ".");
    }
  }
}
