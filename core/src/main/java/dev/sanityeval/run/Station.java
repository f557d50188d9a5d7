package dev.sanityeval.run;

import static java.util.Objects.requireNonNull;

import dev.sanityeval.gateway.Budget;
import dev.sanityeval.policy.PolicyChoice;
import dev.sanityeval.problem.InputException;
import dev.sanityeval.problem.Problems;
import dev.sanityeval.toolchain.ForeignToolchains;
import dev.sanityeval.toolchain.Toolchains;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** This machine, ready to run single trials of a plan that another machine schedules. */
public final class Station implements Closeable {
  /**
   * One agent of the plan.
   *
   * @param mock this machine's copy of its script
   * @param policy with this machine's copy of its file
   */
  public record Entrant(RunConfig config, @Nullable Path mock, PolicyChoice policy) {}

  private record Key(int entrant, String task) {}

  /** By thread, for the repeats of a trial are one and the same here. */
  private static final ScopedValue<Consumer<RunListener.Stage>> WATCHER = ScopedValue.newInstance();

  private final Context context;
  private final LocalCrew crew;
  private final Map<Key, Plan.Trial> trials = new HashMap<>();
  private final Map<String, AtomicBoolean> proven = new ConcurrentHashMap<>();

  private Station(Plan plan, LocalCrew crew) {
    this.context = plan.context();
    this.crew = crew;
    plan.trials().forEach(trial -> trials.put(new Key(trial.run().entrant(), trial.id()), trial));
  }

  /**
   * Plans again, from this machine's own configuration.
   *
   * @param sandbox the kind that the plan's trials run in
   * @param secrets what no sandbox may see
   * @throws InputException if trials here would be unlike those that were planned
   */
  public static Station open(
      Context context, List<Entrant> entrants, String sandbox, List<Path> secrets)
      throws IOException {
    Problems problems = new Problems();
    if (entrants.stream().anyMatch(one -> one.config().cases() != null)) {
      // They would be read from this machine, at paths of the other's choice.
      problems.add("a cluster runs tasks, and not cases.");
    }
    ForeignToolchains.check(
        requireNonNull(context.tasksDir()),
        new Toolchains(context.product(), context.environment(), null),
        problems);
    problems.throwIfAny();
    List<Order> orders =
        entrants.stream()
            .map(one ->
                new Order(EvalOptions.with(one.mock(), one.policy()).over(one.config()), 1, ""))
            .toList();
    Plan plan = new Planner(context, Workplace.HERE, problems).plan(orders, problems);
    for (Plan.Run run : plan.runs()) {
      for (String change : entrants.get(run.index()).config().changesIn(run.config())) {
        problems.add("its settings are not the run's: " + change + ". Make them the same.");
      }
    }
    problems.throwIfAny();
    LocalCrew crew = LocalCrew.open(plan, secrets, new Herald());
    String own = crew.sandbox();
    if (!own.equals(sandbox)) {
      crew.close();
      throw new InputException(
          "its sandbox is %s, and the run's is %s. Give all workers the same --sandbox."
              .formatted(own, sandbox));
    }
    return new Station(plan, crew);
  }

  /**
   * Proves the task, if this is its first trial here, and runs the trial.
   *
   * @param folder new, in one of the secrets
   * @param budget that of the whole plan
   * @param unproven whether none of the agent's trials has been scored yet
   */
  public JournalEntry run(
      int entrant,
      String task,
      Path folder,
      Budget budget,
      boolean unproven,
      Consumer<RunListener.Stage> watcher)
      throws IOException {
    Plan.Trial trial = requireNonNull(trials.get(new Key(entrant, task)));
    AtomicBoolean done = proven.computeIfAbsent(task, _ -> new AtomicBoolean());
    synchronized (done) {
      if (!done.get()) {
        crew.prepare(List.of(trial), new Sameness(List.of()), folder);
        done.set(true);
      }
    }
    JournalEntry entry =
        ScopedValue.where(WATCHER, watcher)
            .call(() ->
                crew.run(
                    trial,
                    0,
                    TrialFolder.prepare(folder, 0, trial.contestant().redactor(), context.clock()),
                    new Brake(trial.run().config().runCaps(), budget, !unproven)));
    context.processes().checkCancelled();
    return entry;
  }

  private static final class Herald implements RunListener {
    @Override
    public void began(Plan.Trial trial, RunListener.Stage stage) {
      if (WATCHER.isBound()) {
        WATCHER.get().accept(stage);
      }
    }

    @Override
    public void started(Plan plan, Path folder, int done) {}

    @Override
    public void prepared(Plan.Trial trial) {}

    @Override
    public void finished(Plan.Trial trial, TrialResult result) {}
  }

  @Override
  public void close() throws IOException {
    crew.close();
  }
}
