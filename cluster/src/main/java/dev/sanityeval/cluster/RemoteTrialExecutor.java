package dev.sanityeval.cluster;

import dev.sanityeval.cluster.ClusterMessages.Heartbeat;
import dev.sanityeval.cluster.ClusterMessages.TrialResponse;
import dev.sanityeval.domain.trial.Isolation;
import dev.sanityeval.domain.trial.JournalEntry;
import dev.sanityeval.eval.TrialExecutor;
import dev.sanityeval.eval.plan.AgentDescriptor;
import dev.sanityeval.eval.plan.Plan;
import dev.sanityeval.eval.schedule.Scheduler;
import dev.sanityeval.eval.store.OpenTry;
import dev.sanityeval.eval.store.TrialFolder;
import dev.sanityeval.eval.trial.CircuitBreaker;
import dev.sanityeval.eval.trial.ResumeGuard;
import dev.sanityeval.eval.trial.RunListener;
import dev.sanityeval.gateway.server.Budget;
import dev.sanityeval.gateway.server.Budget.Spent;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.io.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Runs a plan's trials on workers, and fetches each trial's folder and spending. */
final class RemoteTrialExecutor implements TrialExecutor {
  private final Coordinator coordinator;
  private final Plan plan;
  private final String job;
  private final Isolation.Backend sandbox;
  private final RunListener listener;
  private final TrialAdmission admission = new TrialAdmission();
  private final Set<String> warnings = ConcurrentHashMap.newKeySet();

  /**
   * @param job the hash of the job that the workers have accepted
   */
  RemoteTrialExecutor(
      Coordinator coordinator,
      Plan plan,
      String job,
      Isolation.Backend sandbox,
      RunListener listener) {
    this.coordinator = coordinator;
    this.plan = plan;
    this.job = job;
    this.sandbox = sandbox;
    this.listener = listener;
  }

  /** A worker validates a task before its own first trial of it. */
  @Override
  public void prepare(List<Plan.Trial> trials, ResumeGuard resumeGuard, Path results) {
    resumeGuard.checkKind(sandbox);
  }

  @Override
  public Scheduler.Lane lane(Plan.Trial trial) {
    AgentDescriptor agent = coordinator.descriptors().get(trial.resolvedAgent().selection());
    return agent == null ? Scheduler.Lane.OPEN : agent.lane();
  }

  @Override
  public Optional<Budget.Reservation> awaitTurn(
      Plan.Trial trial, long earlierTries, Budget budget) {
    // A trial that an earlier coordinator began is spending already, and must be collected.
    return !budget.needsUsage() || !tries(trial, earlierTries).records().isEmpty()
        ? Optional.empty()
        : admission.await(budget, plan.context().processes()::checkCancelled);
  }

  /** A resumed run computes the same id, so it finds a trial that is running or finished. */
  private StoredTries tries(Plan.Trial trial, long earlierTries) {
    String run = coordinator.server().cluster().id();
    return new StoredTries(
        coordinator.store(), "%s %s try %d".formatted(run, trial.title(), earlierTries + 1));
  }

  @Override
  public JournalEntry run(
      Plan.Trial trial, OpenTry open, TrialFolder folder, CircuitBreaker breaker)
      throws IOException {
    String run = coordinator.server().cluster().id();
    ClusterMessages.TrialRequest request =
        new ClusterMessages.TrialRequest(
            run,
            job,
            trial.run().agentIndex(),
            trial.id(),
            trial.title(),
            breaker.budget().spent(),
            breaker.isUnproven());
    Tracker tracker = new Tracker(trial, breaker.budget());
    StoredTries tries = tries(trial, open.earlierTries());
    String id = tries.workflow();
    RemoteTrial remote = new RemoteTrial(coordinator, plan, id, request, tracker::onHeartbeat);
    TrialResponse response;
    try {
      response = remote.await();
    } catch (RuntimeException e) {
      // A new entry in the journal changes the id. So a trial that may still run, or has finished,
      // is left in the store for the resumed run to collect.
      try {
        if (remote.hasEnded() && tries.receipt().isEmpty()) {
          open.addLost(lost(trial, tries, 0));
        }
      } catch (EnvironmentException storeIsGone) {
        e.addSuppressed(storeIsGone);
      }
      throw e;
    }
    ClusterStore store = coordinator.store();
    JournalEntry entry = Json.read(id, store.fetch(response.entry()), JournalEntry.class);
    if (!entry.result().id().equals(trial.id())) {
      throw store.failure("has the result of another task for " + trial.title() + ".");
    }
    ChunkedArchive.unpack(store, response.folder(), folder.root());
    JournalEntry adopted = folder.adopt(entry);
    List<JournalEntry> lost = lost(trial, tries, response.ownRecord());
    open.addLost(lost);
    tracker.finish(
        lost.stream()
            .map(one -> Spent.of(one.result().ledger()))
            .reduce(Spent.of(entry.result().ledger()), Spent::plus));
    return adopted;
  }

  /** The tries that workers began and did not finish. */
  private static List<JournalEntry> lost(Plan.Trial trial, StoredTries tries, int ownRecord) {
    List<JournalEntry> records = tries.records();
    if (records.stream()
        .anyMatch(one -> one.result().settled() || !one.result().id().equals(trial.id()))) {
      throw tries.store().failure("has a wrong record of what " + trial.title() + " spent.");
    }
    return IntStream.range(0, records.size())
        .filter(index -> index + 1 != ownRecord)
        .mapToObj(records::get)
        .toList();
  }

  /** Follows one trial's heartbeats. */
  private final class Tracker {
    private final Plan.Trial trial;
    private final Budget budget;
    private RunListener.@Nullable Stage stage;
    private Spent counted = Spent.NOTHING;
    private final Set<String> toldOfCap = new HashSet<>();

    Tracker(Plan.Trial trial, Budget budget) {
      this.trial = trial;
      this.budget = budget;
    }

    void onHeartbeat(String worker, Heartbeat heartbeat) {
      if (heartbeat.stage() != stage) {
        stage = heartbeat.stage();
        listener.began(trial, stage);
      }
      if (heartbeat.storeError() != null && warnings.add(worker + heartbeat.storeError())) {
        String error = worker + ": " + heartbeat.storeError();
        plan.context().notices().warn(error + " It keeps its results, and tries again");
      }
      // The worker that takes over from a lost one reports nothing at first.
      count(counted.max(heartbeat.spent()), false);
      if (budget.reached().isPresent() && toldOfCap.add(worker)) {
        String run = coordinator.server().cluster().id();
        var message = new ClusterMessages.CapReached(run, budget.spent());
        coordinator.discovery().tell(worker, ClusterMessages.Topic.CAP_REACHED, message);
      }
    }

    void finish(Spent total) {
      count(total, true);
    }

    private void count(Spent total, boolean finished) {
      admission.note(total, total.minus(counted), finished);
      budget.spend(total.minus(counted));
      counted = total;
    }
  }

  @Override
  public void close() {}
}
