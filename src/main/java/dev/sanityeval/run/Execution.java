package dev.sanityeval.run;

import static java.util.Objects.requireNonNull;

import dev.sanityeval.agent.Agent;
import dev.sanityeval.engine.Image;
import dev.sanityeval.problem.EnvironmentException;
import dev.sanityeval.process.Cancelled;
import dev.sanityeval.process.Processes;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** The one trial loop: it runs whatever a plan still has to do. */
final class Execution {
  private final Plan plan;
  private final RunListener listener;
  private final TrialRunner runner;
  private final Workbench bench;
  private final Preflight preflight;
  private final Map<Integer, Agent> agents = new HashMap<>();

  /**
   * @throws EnvironmentException if the harness's own checks fail, or an agent's program does not
   *     run here
   */
  Execution(Plan plan, Workbench bench, RunListener listener) throws IOException {
    this.plan = plan;
    this.listener = listener;
    this.bench = bench;
    preflight = new Preflight(plan.context(), plan.settings());
    preflight.requireRoom();
    if (!plan.common().noSandbox() && bench.venue().backend().containers().isEmpty()) {
      preflight.requireWall(bench.venue(), null, List.of());
    }
    runner = new TrialRunner(plan.context(), bench, listener);
    for (Plan.Run run : plan.runs()) {
      if (!agents.containsKey(run.entrant())) {
        agents.put(run.entrant(), run.contestant().starter().start(bench.venue()));
      }
    }
  }

  /**
   * @return why trials were left, other than by an interruption
   */
  List<Brake.Reason> run(PlanFolder folder) throws IOException {
    List<RunRecord> before = folder.records();
    Plan pending = plan.remainderOf(before);
    List<Map<String, Long>> tries =
        before.stream()
            .map(run ->
                run.entries().stream()
                    .collect(
                        Collectors.groupingBy(entry -> entry.result().id(), Collectors.counting())))
            .toList();
    List<Brake> brakes = Brake.forEachEntrant(plan.common().runCaps(), before);
    Sameness sameness = new Sameness(before);
    Processes processes = plan.context().processes();
    listener.started(pending, folder.path(), plan.trials().size() - pending.trials().size());
    try {
      // Every task is proven before the first token is spent.
      Set<String> seen = new HashSet<>();
      Scheduler.each(
          pending.trials().stream().filter(trial -> seen.add(trial.id())).toList(),
          Runtime.getRuntime().availableProcessors(),
          trial -> {
            processes.checkCancelled();
            runner.prepare(trial, sameness);
          });
      // A container needs an image, so its wall can be tested only now.
      Optional<Image> image = bench.firstImage();
      if (image.isPresent()) {
        preflight.requireWall(bench.venue(), image.get(), List.of(folder.path()));
      }
      Scheduler.each(
          pending.trials(),
          plan.common().parallel(),
          Execution::lane,
          trial -> {
            processes.checkCancelled();
            Brake brake = brakes.get(trial.run().entrant());
            if (brake.reason().isEmpty()) {
              int run = trial.run().index();
              runOne(
                  trial,
                  folder.runs().get(run),
                  tries.get(run).getOrDefault(trial.id(), 0L),
                  brake);
            }
          });
    } catch (Cancelled _) {
      // What has finished is still published.
    }
    return plan.remainderOf(folder.records()).trials().stream()
        .map(trial -> trial.run().entrant())
        .distinct()
        .flatMap(entrant -> brakes.get(entrant).reason().stream())
        .distinct()
        .toList();
  }

  private static Scheduler.Lane lane(Plan.Trial trial) {
    return trial
        .contestant()
        .provider()
        .filter(provider -> provider.maxParallel().isPresent())
        .map(provider -> new Scheduler.Lane(provider.name(), provider.maxParallel().orElseThrow()))
        .orElse(Scheduler.Lane.OPEN);
  }

  private void runOne(Plan.Trial trial, RunFolder folder, long earlierTries, Brake brake)
      throws IOException {
    TrialFolder files =
        TrialFolder.prepare(
            folder.path().resolve(trial.planned().folder()),
            earlierTries,
            trial.contestant().redactor(),
            plan.context().clock());
    JournalEntry entry =
        runner.run(trial, requireNonNull(agents.get(trial.run().entrant())), files, brake);
    folder.journal().append(entry);
    brake.note(trial, entry.result());
    listener.finished(trial, entry.result());
  }
}
