package dev.sanityeval.results.attest;

import static java.util.Objects.requireNonNull;

import dev.sanityeval.domain.run.CaseOptions;
import dev.sanityeval.domain.run.RunConfig;
import dev.sanityeval.domain.task.Task;
import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.environment.toolchain.Toolchains;
import dev.sanityeval.grading.Grader;
import dev.sanityeval.grading.cases.Case;
import dev.sanityeval.grading.cases.RunConditions;
import dev.sanityeval.grading.cases.run.CaseGrader;
import dev.sanityeval.grading.catalog.Graders;
import dev.sanityeval.support.errors.Problems;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** The reader's own tasks, matched with those that a run names. A run never says where to look. */
final class LocalTasks {

  private final Map<String, Task> tasks;
  private final Map<String, Case> cases;
  private final Map<String, Optional<TaskContent>> loaded = new HashMap<>();
  private final Problems problems = new Problems();

  LocalTasks(List<Task> tasks, List<Case> cases) {
    this.cases = cases.stream().collect(Collectors.toMap(Case::id, one -> one));
    this.tasks = tasks.stream().collect(Collectors.toMap(Task::id, task -> task));
  }

  /** Empty unless a task or a case here has the id and the hash. */
  Optional<Grader> grader(RunConfig config, RunConfig.PlannedTask planned, Toolchains toolchains) {
    CaseOptions options = config.cases();
    if (match(config, planned).isEmpty()) {
      return Optional.empty();
    }
    if (options == null) {
      return content(planned.id())
          .map(content -> Graders.of(content, toolchains.of(content.task())));
    }
    Case subject = requireNonNull(cases.get(planned.id()));
    return Optional.of(
        CaseGrader.forRegrade(
            subject, RunConditions.of(options), toolchains.named(subject.toolchain())));
  }

  private Optional<RunConfig.PlannedTask> match(RunConfig config, RunConfig.PlannedTask planned) {
    return local(config, planned.id()).filter(own -> own.hash().equals(planned.hash()));
  }

  /** The task or case with this id, as a run like this one would list it. */
  private Optional<RunConfig.PlannedTask> local(RunConfig config, String id) {
    CaseOptions options = config.cases();
    return options == null
        ? content(id).map(RunConfig.PlannedTask::of)
        : Optional.ofNullable(cases.get(id)).map(one -> one.planned(options.effectiveMode()));
  }

  /** The flag that names what a run needs. */
  private static String flagFor(RunConfig config) {
    return config.cases() == null ? "--tasks-dir" : "--cases";
  }

  /** Why there is no match, and what to do about it. */
  String whyNoMatch(RunConfig config, RunConfig.PlannedTask planned) {
    String why =
        local(config, planned.id()).isPresent()
            ? "the run used another version of " + planned.id() + " than the one found here"
            : planned.id() + " was not found";
    return why + "; name the run's tasks with " + flagFor(config);
  }

  /** What kept tasks from being read. */
  List<String> problems() {
    return problems.all();
  }

  /**
   * A task's hash determines its weight, language, tier and difficulty, on which the totals depend.
   */
  void checkFacts(RunConfig config, VerificationLog log) {
    for (RunConfig.PlannedTask planned : config.plan()) {
      RunConfig.PlannedTask own = match(config, planned).orElse(null);
      if (own == null) {
        continue;
      }
      if ((own.skipped() == null) != (planned.skipped() == null)) {
        log.inconsistent(
            RunConfig.FILE,
            "whether " + planned.id() + " is skipped does not follow from the case with its hash");
      } else if (own.weight() != planned.weight()
          || !own.language().equals(planned.language())
          || !own.tier().equals(planned.tier())
          || !own.difficulty().equals(planned.difficulty())) {
        log.inconsistent(
            RunConfig.FILE,
            "the weight, language, tier or difficulty of %s is not that of the task with its hash"
                .formatted(own.id()));
      }
    }
  }

  void noteMissing(RunConfig config, VerificationLog log) {
    List<String> absent = new ArrayList<>();
    for (RunConfig.PlannedTask planned : config.plan()) {
      if (local(config, planned.id()).isEmpty()) {
        absent.add(planned.id());
      } else if (match(config, planned).isEmpty()) {
        log.note("The run used another version of " + planned.id() + " than the one found here.");
      }
    }
    log.noteAny("Not found, so not compared (see " + flagFor(config) + "):", absent);
  }

  private Optional<TaskContent> content(String id) {
    Task task = tasks.get(id);
    return task == null
        ? Optional.empty()
        : loaded.computeIfAbsent(id, _ -> problems.attempt(() -> TaskContent.load(task)));
  }
}
