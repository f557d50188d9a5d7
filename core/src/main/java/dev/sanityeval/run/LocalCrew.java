package dev.sanityeval.run;

import static java.util.Objects.requireNonNull;

import dev.sanityeval.agent.Agent;
import dev.sanityeval.engine.Image;
import dev.sanityeval.sandbox.Isolation;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Runs trials on this machine, be it the user's or a worker. */
final class LocalCrew implements Crew {
  private final Plan plan;
  private final TrialRunner runner;
  private final Workbench bench;
  private final Preflight preflight;
  private final Map<Integer, Agent> agents = new HashMap<>();
  private boolean wallTested;

  private LocalCrew(Plan plan, Workbench bench, RunListener listener) throws IOException {
    this.plan = plan;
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
   * @param secrets what no sandbox may see, beside the plan's own files
   * @throws EnvironmentException if the harness's own checks fail, or an agent's program does not
   *     run here
   */
  static LocalCrew open(Plan plan, List<Path> secrets, RunListener listener) throws IOException {
    List<Path> hidden = new ArrayList<>(secrets);
    plan.runs().forEach(run -> hidden.addAll(run.ruleset().files()));
    // A script holds the answers that it will have the agent write.
    Stream.ofNullable(plan.common().sources().mock()).map(Path::of).forEach(hidden::add);
    plan.trials().stream()
        .flatMap(trial ->
            trial.setup().stream().flatMap(setup -> setup.secrets(trial.contestant().name())))
        .distinct()
        .forEach(hidden::add);
    Workbench bench =
        Workbench.open(
            plan.context(), plan.settings(), plan.shares(), plan.common().noSandbox(), hidden);
    try {
      return new LocalCrew(plan, bench, listener);
    } catch (IOException | RuntimeException e) {
      bench.close();
      throw e;
    }
  }

  /** Proves each task. */
  @Override
  public void prepare(List<Plan.Trial> trials, Sameness sameness, Path results) throws IOException {
    Set<String> seen = new HashSet<>();
    Scheduler.each(
        trials.stream().filter(trial -> seen.add(trial.id())).toList(),
        Runtime.getRuntime().availableProcessors(),
        trial -> {
          plan.context().processes().checkCancelled();
          runner.prepare(trial, sameness);
        });
    testWall(results);
  }

  /** A container needs an image, so its wall can be tested only once a task is ready. */
  private synchronized void testWall(Path results) throws IOException {
    Optional<Image> image = bench.firstImage();
    if (image.isPresent() && !wallTested) {
      preflight.requireWall(bench.venue(), image.get(), List.of(results));
      wallTested = true;
    }
  }

  @Override
  public Optional<Quota> quota(Plan.Trial trial) {
    return Quota.of(trial.contestant());
  }

  @Override
  public JournalEntry run(Plan.Trial trial, long earlierTries, TrialFolder folder, Brake brake)
      throws IOException {
    return runner.run(trial, requireNonNull(agents.get(trial.run().entrant())), folder, brake);
  }

  String sandbox() {
    return bench.isolation(Isolation.Network.NONE).sandbox();
  }

  @Override
  public void close() throws IOException {
    bench.close();
  }
}
