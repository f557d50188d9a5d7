package dev.sanityeval.cluster;

import dev.sanityeval.cluster.ClusterMessages.Heartbeat;
import dev.sanityeval.cluster.ClusterMessages.TrialResponse;
import dev.sanityeval.domain.trial.Isolation;
import dev.sanityeval.domain.trial.JournalEntry;
import dev.sanityeval.eval.TrialExecutor;
import dev.sanityeval.eval.plan.AgentDescriptor;
import dev.sanityeval.eval.plan.Plan;
import dev.sanityeval.eval.schedule.Scheduler;
import dev.sanityeval.eval.store.TrialFolder;
import dev.sanityeval.eval.trial.CircuitBreaker;
import dev.sanityeval.eval.trial.ResumeGuard;
import dev.sanityeval.eval.trial.RunListener;
import dev.sanityeval.gateway.server.Budget;
import dev.sanityeval.gateway.server.Budget.Spent;
import dev.sanityeval.support.io.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Runs a plan's trials on workers, and fetches each trial's folder and spending. */
final class RemoteTrialExecutor implements TrialExecutor {
  private final Coordinator coordinator;
  private final Plan plan;
  private final String job;
  private final Isolation.Backend sandbox;
  private final RunListener listener;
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
  public JournalEntry run(
      Plan.Trial trial, long earlierTries, TrialFolder folder, CircuitBreaker breaker)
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
    // A resumed run computes the same id, so it finds a trial that is running or finished.
    String id = "%s %s try %d".formatted(run, trial.title(), earlierTries + 1);
    TrialResponse response =
        new RemoteTrial(coordinator, plan, id, request, tracker::onHeartbeat).await();
    ClusterStore store = coordinator.store();
    JournalEntry entry = Json.read(id, store.fetch(response.entry()), JournalEntry.class);
    if (!entry.result().id().equals(trial.id())) {
      throw store.failure("has the result of another task for " + trial.title() + ".");
    }
    ChunkedArchive.unpack(store, response.folder(), folder.root());
    tracker.count(CircuitBreaker.spentBy(entry.result()));
    return folder.adopt(entry);
  }

  /** Follows one trial's heartbeats. */
  private final class Tracker {
    private final Plan.Trial trial;
    private final Budget budget;
    private RunListener.@Nullable Stage stage;
    private Spent counted = Spent.NOTHING;
    private boolean capReported;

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
      count(heartbeat.spent());
      if (!capReported && budget.reached().isPresent()) {
        capReported = true;
        String run = coordinator.server().cluster().id();
        var message = new ClusterMessages.CapReached(run, budget.spent());
        coordinator.discovery().tell(worker, ClusterMessages.Topic.CAP_REACHED, message);
      }
    }

    /** As in a resumed run, a lost worker's spending is subtracted, because no ledger has it. */
    void count(Spent total) {
      budget.spend(total.minus(counted));
      counted = total;
    }
  }

  @Override
  public void close() {}
}
