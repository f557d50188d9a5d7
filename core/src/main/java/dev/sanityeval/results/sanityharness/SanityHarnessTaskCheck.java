package dev.sanityeval.results.sanityharness;

import dev.sanityeval.domain.task.Task;
import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.results.attest.Verification.Kind;
import dev.sanityeval.results.attest.VerificationLog;
import dev.sanityeval.support.errors.Problems;
import dev.sanityeval.support.errors.Wording;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/** Checks a SanityHarness attestation's task and solution hashes against the local tasks. */
final class SanityHarnessTaskCheck {
  private static final int MAX_NAMED = 5;

  private SanityHarnessTaskCheck() {}

  /**
   * Another task under the same id gives a note and not a finding: the built-in tasks share ids
   * with that tool's, and no files.
   *
   * @param entries the attestation's {@code tasks}
   */
  static void compare(Path folder, JsonNode entries, List<Task> tasks, VerificationLog log) {
    Map<String, Task> local = tasks.stream().collect(Collectors.toMap(Task::id, task -> task));

    List<String> absent = new ArrayList<>();
    List<String> different = new ArrayList<>();
    List<String> notKept = new ArrayList<>();
    Problems problems = new Problems();
    entries.forEachEntry((id, entry) -> {
      Task task = local.get(id);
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
          log.found(task.folderName(), Kind.CHANGED, "its stubs do not have the solution_hash");
        }
      }
    });
    problems.all().forEach(log::note);
    note("Not found, so not compared (see --tasks-dir)", absent, log);
    note("The run used other files than the local ones (see --tasks-dir) for", different, log);
    note("The folder holds no solution to compare for", notKept, log);
  }

  private static void note(String what, List<String> ids, VerificationLog log) {
    if (!ids.isEmpty()) {
      log.note(what + ": " + Wording.list(ids, MAX_NAMED) + ".");
    }
  }
}
