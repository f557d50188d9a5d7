package dev.sanityeval.results.attest;

import dev.sanityeval.domain.run.CaseOptions;
import dev.sanityeval.domain.run.RunConfig;
import dev.sanityeval.domain.task.Task;
import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.grading.cases.Case;
import dev.sanityeval.results.attest.Verification.Kind;
import dev.sanityeval.support.errors.Problems;
import dev.sanityeval.support.errors.Wording;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** The reader's own tasks, matched with those that a run names. A run never says where to look. */
final class LocalTasks {
  private static final int MAX_NAMED = 5;

  private final Map<String, Task> tasks;
  private final Map<String, Case> cases;
  private final Map<String, Optional<TaskContent>> loaded = new HashMap<>();
  private final Problems problems = new Problems();

  LocalTasks(List<Task> tasks, List<Case> cases) {
    this.cases = cases.stream().collect(Collectors.toMap(Case::id, one -> one));
    this.tasks = tasks.stream().collect(Collectors.toMap(Task::id, task -> task));
  }

  /** Empty unless a task here has the id and the hash. */
  Optional<TaskContent> matching(RunConfig.PlannedTask planned) {
    return content(planned.id()).filter(content -> content.hash().equals(planned.hash()));
  }

  /** Empty unless a case here has the id and the hash. */
  Optional<Case> matchingCase(RunConfig.PlannedTask planned) {
    return Optional.ofNullable(cases.get(planned.id()))
        .filter(one -> one.hash().equals(planned.hash()));
  }

  /** The flag that names what a run needs. */
  static String flagFor(RunConfig config) {
    return config.cases() == null ? "--tasks-dir" : "--cases";
  }

  /** Why there is no match. */
  String lack(RunConfig.PlannedTask planned) {
    return content(planned.id()).isPresent()
        ? "the run used another version of " + planned.id() + " than the one at hand"
        : planned.id() + " is not at hand";
  }

  /** What kept tasks from being read. */
  List<String> problems() {
    return problems.all();
  }

  /** A task's hash settles its weight and its groups, on which the totals depend. */
  void checkFacts(RunConfig config, VerificationLog verificationLog) {
    for (RunConfig.PlannedTask planned : config.plan()) {
      CaseOptions options = config.cases();
      if (options != null
          && matchingCase(planned)
              .filter(one ->
                  one.skippedIn(options.effectiveMode()).isPresent() != (planned.skipped() != null))
              .isPresent()) {
        verificationLog.found(
            RunConfig.FILE,
            Kind.INCONSISTENT,
            "whether " + planned.id() + " is skipped does not follow from the case with its hash");
      }
      matching(planned)
          .map(TaskContent::task)
          .filter(task ->
              task.weight() != planned.weight()
                  || !task.language().equals(planned.language())
                  || !task.tier().equals(planned.tier())
                  || !task.difficulty().equals(planned.difficulty()))
          .ifPresent(task ->
              verificationLog.found(
                  RunConfig.FILE,
                  Kind.INCONSISTENT,
                  "the weight, language, tier or difficulty of "
                      + task.id()
                      + " is not that of the task with its hash"));
    }
  }

  void noteMissing(RunConfig config, VerificationLog verificationLog) {
    List<String> absent = new ArrayList<>();
    for (RunConfig.PlannedTask planned : config.plan()) {
      if (content(planned.id()).isEmpty()) {
        absent.add(planned.id());
      } else if (matching(planned).isEmpty()) {
        verificationLog.note(
            "The run used another version of " + planned.id() + " than the one at hand.");
      }
    }
    if (!absent.isEmpty()) {
      verificationLog.note(
          "Not at hand to compare (see "
              + flagFor(config)
              + "): "
              + Wording.list(absent, MAX_NAMED)
              + ".");
    }
  }

  private Optional<TaskContent> content(String id) {
    return loaded.computeIfAbsent(
        id,
        _ ->
            Optional.ofNullable(tasks.get(id))
                .flatMap(task -> problems.attempt(() -> TaskContent.load(task)))
                .or(() -> Optional.ofNullable(cases.get(id)).map(Case::asTask)));
  }
}
