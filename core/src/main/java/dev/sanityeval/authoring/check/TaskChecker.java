package dev.sanityeval.authoring.check;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.sanityeval.domain.task.Task;
import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.domain.task.TaskSelection;
import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.environment.sandbox.SharedPaths;
import dev.sanityeval.environment.toolchain.Toolchain;
import dev.sanityeval.environment.toolchain.Toolchains;
import dev.sanityeval.eval.schedule.Scheduler;
import dev.sanityeval.eval.trial.TrialServices;
import dev.sanityeval.grading.TaskCheckResult;
import dev.sanityeval.grading.catalog.Graders;
import dev.sanityeval.support.config.Settings;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.errors.Problems;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Carries out {@code task check}. */
public final class TaskChecker {
  private static final int MAX_LOG_LINES = 15;

  private final CommandContext context;
  private final int repeat;
  private final boolean noSandbox;

  /**
   * @param repeat how often each reference must pass
   */
  public TaskChecker(CommandContext context, int repeat, boolean noSandbox) {
    this.context = context;
    this.repeat = repeat;
    this.noSandbox = noSandbox;
  }

  /**
   * @param names none for every task
   * @param listener hears of each task as it is done, from several threads
   * @throws EnvironmentException if a toolchain or the sandbox cannot be had
   */
  public List<TaskCheckResult> check(
      List<String> names, Problems problems, Consumer<TaskCheckResult> listener)
      throws IOException {
    if (repeat < 1) {
      problems.add("--repeat", "must be 1 or more.");
    }
    Settings settings = context.settings(problems);
    Toolchains toolchains = context.toolchains();
    List<Task> tasks =
        problems
            .attempt(() ->
                context.catalog().select(new TaskSelection("all", List.of(), List.of(), names)))
            .orElse(List.of());
    for (Task task : tasks) {
      problems.attempt(() -> toolchains.of(task));
      problems.attempt(() -> TaskContent.load(task));
    }
    problems.throwIfAny();
    SharedPaths shares =
        SharedPaths.resolve(settings.sandbox(), context.environment(), context.notices());
    Map<String, TaskCheckResult> checks = new ConcurrentHashMap<>();
    try (TrialServices services =
        TrialServices.open(context, settings, shares, noSandbox, List.of())) {
      Scheduler.each(
          tasks,
          Runtime.getRuntime().availableProcessors(),
          task -> {
            TaskCheckResult check = prove(services, task, toolchains.of(task), repeat);
            checks.put(task.id(), check);
            listener.accept(check);
          });
    }
    return tasks.stream().map(task -> requireNonNull(checks.get(task.id()))).toList();
  }

  /**
   * Checks one task.
   *
   * @throws EnvironmentException if its toolchain cannot be had
   */
  public static TaskCheckResult prove(
      TrialServices services, Task task, Toolchain toolchain, int repeat) throws IOException {
    // A toolchain that fails is the machine's fault and stops all; what follows is the task's.
    if (!task.environment().hasOwnImage()) {
      services.installer().installed(toolchain);
    }
    TaskContent content = TaskContent.load(task);
    String problem =
        "solution/ is missing, so nothing shows that the task can be solved. Add a reference.";
    if (content.hasReference()) {
      try {
        return Graders.of(content, toolchain).check(services.grading(), repeat);
      } catch (EnvironmentException e) {
        List<String> log = e.log().lines().toList();
        problem =
            Stream.concat(
                    Stream.of(e.getMessage()),
                    log.stream().skip(Math.max(0, log.size() - MAX_LOG_LINES)))
                .collect(joining("\n"));
      }
    }
    return new TaskCheckResult(
        task.id(), false, 0, 0, content.wrong().size(), List.of(problem), List.of());
  }
}
