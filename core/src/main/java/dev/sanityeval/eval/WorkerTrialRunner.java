package dev.sanityeval.eval;

import static java.util.Objects.requireNonNull;

import dev.sanityeval.domain.run.RunConfig;
import dev.sanityeval.domain.trial.Isolation;
import dev.sanityeval.domain.trial.JournalEntry;
import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.environment.toolchain.RemoteToolchainCheck;
import dev.sanityeval.environment.toolchain.Toolchains;
import dev.sanityeval.eval.plan.Plan;
import dev.sanityeval.eval.plan.Planner;
import dev.sanityeval.eval.plan.RunOptions;
import dev.sanityeval.eval.plan.RunRequest;
import dev.sanityeval.eval.store.TrialFolder;
import dev.sanityeval.eval.trial.CircuitBreaker;
import dev.sanityeval.eval.trial.ResumeGuard;
import dev.sanityeval.eval.trial.RunListener;
import dev.sanityeval.eval.trial.TryRecorder;
import dev.sanityeval.gateway.server.Budget;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Problems;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** Runs single trials on a worker, for a plan that another machine schedules. */
public final class WorkerTrialRunner implements Closeable {
  /**
   * One agent of the plan.
   *
   * @param options those of the configuration, but with this machine's copy of each file
   */
  public record AgentSpec(RunConfig config, RunOptions options) {}

  private record Key(int agentIndex, String task) {}

  /** Bound per thread, because all repeats of a trial share one Plan.Trial here. */
  private static final ScopedValue<Consumer<RunListener.Stage>> WATCHER = ScopedValue.newInstance();

  private final CommandContext context;
  private final LocalTrialExecutor executor;
  private final Map<Key, Plan.Trial> trials = new HashMap<>();
  private final Map<String, AtomicBoolean> validated = new ConcurrentHashMap<>();

  private WorkerTrialRunner(Plan plan, LocalTrialExecutor executor) {
    this.context = plan.context();
    this.executor = executor;
    plan.trials()
        .forEach(trial -> trials.put(new Key(trial.run().agentIndex(), trial.id()), trial));
  }

  /**
   * Plans again, from this machine's own configuration.
   *
   * @param sandbox the kind that the plan's trials run in
   * @param secrets what no sandbox may see
   * @throws InputException if trials here would differ from the planned ones
   */
  public static WorkerTrialRunner open(
      CommandContext context, List<AgentSpec> agents, Isolation.Backend sandbox, List<Path> secrets)
      throws IOException {
    Problems problems = new Problems();
    if (agents.stream().anyMatch(one -> one.config().cases() != null)) {
      // They would be read from this machine, at paths that the coordinator chooses.
      problems.add("a cluster runs tasks, and not cases.");
    }
    RemoteToolchainCheck.check(
        requireNonNull(context.tasksDir()),
        new Toolchains(context.installation(), context.environment(), null),
        problems);
    problems.throwIfAny();
    List<RunRequest> requests =
        agents.stream().map(one -> new RunRequest(one.options(), 1, null)).toList();
    Plan plan = new Planner(context, ExecutionTarget.LOCAL, problems).plan(requests, problems);
    for (Plan.Run run : plan.runs()) {
      for (String change : agents.get(run.index()).config().changesIn(run.config())) {
        problems.add("its settings are not the run's: " + change + ". Make them the same.");
      }
    }
    problems.throwIfAny();
    RunListener toWatcher = (_, stage) -> WATCHER.orElse(_ -> {}).accept(stage);
    LocalTrialExecutor executor = LocalTrialExecutor.open(plan, secrets, toWatcher);
    Isolation.Backend own = executor.sandbox();
    if (own != sandbox) {
      executor.close();
      throw new InputException(
          "its sandbox is %s, and the run's is %s. Give all workers the same --sandbox."
              .formatted(own, sandbox));
    }
    return new WorkerTrialRunner(plan, executor);
  }

  /**
   * Validates the task, if this is its first trial here, and runs the trial.
   *
   * @param folder a new folder inside one of the secret paths
   * @param budget the whole plan's budget
   * @param unproven whether none of the agent's trials has been scored yet
   */
  public JournalEntry run(
      int agentIndex,
      String task,
      Path folder,
      Budget budget,
      boolean unproven,
      TryRecorder recorder,
      Consumer<RunListener.Stage> watcher)
      throws IOException {
    Plan.Trial trial = requireNonNull(trials.get(new Key(agentIndex, task)));
    AtomicBoolean done = validated.computeIfAbsent(task, _ -> new AtomicBoolean());
    synchronized (done) {
      if (!done.get()) {
        executor.prepare(List.of(trial), new ResumeGuard(List.of()), folder);
        done.set(true);
      }
    }
    var files = TrialFolder.prepare(folder, 0, trial.resolvedAgent().redactor(), context.clock());
    var breaker = new CircuitBreaker(trial.run().config().schedule().caps(), budget, !unproven);
    JournalEntry entry =
        ScopedValue.where(WATCHER, watcher)
            .call(() -> executor.run(trial, files, breaker, recorder));
    context.processes().checkCancelled();
    return entry;
  }

  @Override
  public void close() throws IOException {
    executor.close();
  }
}
