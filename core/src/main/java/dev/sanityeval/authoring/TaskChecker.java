package dev.sanityeval.authoring;

import static java.util.Objects.requireNonNull;

import dev.sanityeval.config.Settings;
import dev.sanityeval.problem.Problems;
import dev.sanityeval.run.Context;
import dev.sanityeval.run.Scheduler;
import dev.sanityeval.run.Workbench;
import dev.sanityeval.sandbox.Shares;
import dev.sanityeval.task.Selection;
import dev.sanityeval.task.Task;
import dev.sanityeval.task.TaskContent;
import dev.sanityeval.toolchain.Toolchain;
import dev.sanityeval.toolchain.Toolchains;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** Carries out {@code task check}. */
public final class TaskChecker {
  private final Context context;
  private final int repeat;
  private final boolean noSandbox;

  /**
   * @param repeat how often each reference must pass
   */
  public TaskChecker(Context context, int repeat, boolean noSandbox) {
    this.context = context;
    this.repeat = repeat;
    this.noSandbox = noSandbox;
  }

  /**
   * @param names none for every task
   * @param listener hears of each task as it is done, from several threads
   * @throws EnvironmentException if a toolchain or the sandbox cannot be had
   */
  public List<TaskCheck> check(List<String> names, Problems problems, Consumer<TaskCheck> listener)
      throws IOException {
    if (repeat < 1) {
      problems.add("--repeat", "must be 1 or more.");
    }
    Settings settings = context.settings(problems);
    Toolchains toolchains = context.toolchains();
    List<Task> tasks =
        problems
            .attempt(
                () -> context.catalog().select(new Selection("all", List.of(), List.of(), names)))
            .orElse(List.of());
    for (Task task : tasks) {
      problems.attempt(() -> toolchains.of(task));
      problems.attempt(() -> TaskContent.load(task));
    }
    problems.throwIfAny();
    Shares shares = Shares.resolve(settings.sandbox(), context.environment(), context.notices());
    Map<String, TaskCheck> checks = new ConcurrentHashMap<>();
    try (Workbench bench = Workbench.open(context, settings, shares, noSandbox, List.of())) {
      Scheduler.each(
          tasks,
          Runtime.getRuntime().availableProcessors(),
          task -> {
            TaskCheck check = prove(bench, task, toolchains.of(task), repeat);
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
  public static TaskCheck prove(Workbench bench, Task task, Toolchain toolchain, int repeat)
      throws IOException {
    // A toolchain that fails is the machine's fault and stops all; what follows is the task's.
    if (task.image() == null && task.reward() == null) {
      bench.installer().kit(toolchain);
    }
    return new Proof(bench, TaskContent.load(task), toolchain).run(repeat);
  }
}
