package dev.sanityeval.run;

import dev.sanityeval.process.Cancelled;
import dev.sanityeval.process.Processes;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The one trial loop: it runs whatever a plan still has to do. */
final class Execution {
  private final Plan plan;
  private final RunListener listener;
  private final Crew crew;

  Execution(Plan plan, Crew crew, RunListener listener) {
    this.plan = plan;
    this.crew = crew;
    this.listener = listener;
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
      crew.prepare(pending.trials(), sameness, folder.path());
      Scheduler.each(
          pending.trials(),
          plan.common().parallel(),
          this::lane,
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

  private Scheduler.Lane lane(Plan.Trial trial) {
    return crew.quota(trial)
        .map(quota -> new Scheduler.Lane(quota.provider(), quota.atATime()))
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
    JournalEntry entry = crew.run(trial, earlierTries, files, brake);
    folder.journal().append(entry);
    brake.note(trial, entry.result());
    listener.finished(trial, entry.result());
  }
}
