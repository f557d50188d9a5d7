package dev.sanityeval.cluster;

import dev.sanityeval.agent.AgentSelection;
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
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Has workers run a plan's trials, and brings each one's folder and spending home. */
final class RemoteTrialExecutor implements TrialExecutor {
  /**
   * A cluster whose workers have accepted a job.
   *
   * @param job its hash
   */
  record Link(
      TemporalConnection server,
      WorkerDiscovery discovery,
      ClusterStore store,
      String job,
      Isolation.Backend sandbox) {}

  private final Link link;
  private final Plan plan;
  private final Map<AgentSelection, AgentDescriptor> profiles;
  private final RunListener listener;
  private final Set<String> troubles = ConcurrentHashMap.newKeySet();

  RemoteTrialExecutor(
      Link link, Plan plan, Map<AgentSelection, AgentDescriptor> profiles, RunListener listener) {
    this.link = link;
    this.plan = plan;
    this.profiles = profiles;
    this.listener = listener;
  }

  /** A worker proves a task before its own first trial of it. */
  @Override
  public void prepare(List<Plan.Trial> trials, ResumeGuard resumeGuard, Path results) {
    resumeGuard.checkKind(link.sandbox());
  }

  @Override
  public Scheduler.Lane lane(Plan.Trial trial) {
    return Optional.ofNullable(profiles.get(trial.resolvedAgent().selection()))
        .map(AgentDescriptor::lane)
        .orElse(Scheduler.Lane.OPEN);
  }

  @Override
  public JournalEntry run(
      Plan.Trial trial, long earlierTries, TrialFolder folder, CircuitBreaker breaker)
      throws IOException {
    String run = link.server().clusterAddress().id();
    ClusterMessages.TrialRequest request =
        new ClusterMessages.TrialRequest(
            run,
            link.job(),
            trial.run().agentIndex(),
            trial.id(),
            trial.title(),
            breaker.budget().spent(),
            breaker.isUnproven());
    Watch watch = new Watch(trial, breaker.budget());
    // The same in a resumed run, which therefore finds the trial under way or done.
    String id = "%s %s try %d".formatted(run, trial.title(), earlierTries + 1);
    TrialResponse response = new RemoteTrial(link, plan, id, request, watch::hear).await();
    JournalEntry entry = Json.read(id, link.store().fetch(response.entry()), JournalEntry.class);
    if (!entry.result().id().equals(trial.id())) {
      throw link.store().fault("has the result of another task for " + trial.title() + ".");
    }
    ChunkedArchive.unpack(link.store(), response.folder(), folder.path());
    watch.count(CircuitBreaker.spentBy(entry.result()));
    return folder.adopt(entry);
  }

  /** Follows one trial's heartbeats. */
  private final class Watch {
    private final Plan.Trial trial;
    private final Budget budget;
    private RunListener.@Nullable Stage stage;
    private Spent counted = Spent.NOTHING;
    private boolean halted;

    Watch(Plan.Trial trial, Budget budget) {
      this.trial = trial;
      this.budget = budget;
    }

    void hear(String worker, Heartbeat heartbeat) {
      if (heartbeat.stage() != stage) {
        stage = heartbeat.stage();
        listener.began(trial, stage);
      }
      if (heartbeat.trouble() != null && troubles.add(worker + heartbeat.trouble())) {
        plan.context()
            .notices()
            .warn(worker + ": " + heartbeat.trouble() + " It keeps its results, and tries again");
      }
      count(heartbeat.spent());
      if (!halted && budget.reached().isPresent()) {
        halted = true;
        link.discovery()
            .tell(
                worker,
                ClusterMessages.Topic.CAP_REACHED,
                new ClusterMessages.Halt(link.server().clusterAddress().id(), budget.spent()));
      }
    }

    /** As in a resumed run, what a lost worker spent drops out, for no ledger has it. */
    void count(Spent total) {
      budget.spend(total.minus(counted));
      counted = total;
    }
  }

  @Override
  public void close() {}
}
