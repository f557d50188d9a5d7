package dev.sanityeval.cluster;

import dev.sanityeval.agent.Choice;
import dev.sanityeval.cluster.Messages.Pulse;
import dev.sanityeval.cluster.Messages.Receipt;
import dev.sanityeval.gateway.Budget;
import dev.sanityeval.gateway.Budget.Spent;
import dev.sanityeval.run.Brake;
import dev.sanityeval.run.Crew;
import dev.sanityeval.run.JournalEntry;
import dev.sanityeval.run.Plan;
import dev.sanityeval.run.Profile;
import dev.sanityeval.run.RunListener;
import dev.sanityeval.run.Sameness;
import dev.sanityeval.run.TrialFolder;
import dev.sanityeval.storage.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Has workers run a plan's trials, and brings each one's folder and spending home. */
final class RemoteCrew implements Crew {
  /**
   * A cluster whose workers have accepted a job.
   *
   * @param job its hash
   */
  record Link(Server server, Roll roll, Store store, String job, String sandbox) {}

  private final Link link;
  private final Plan plan;
  private final Map<Choice, Profile> profiles;
  private final RunListener listener;
  private final Set<String> troubles = ConcurrentHashMap.newKeySet();

  RemoteCrew(Link link, Plan plan, Map<Choice, Profile> profiles, RunListener listener) {
    this.link = link;
    this.plan = plan;
    this.profiles = profiles;
    this.listener = listener;
  }

  /** A worker proves a task before its own first trial of it. */
  @Override
  public void prepare(List<Plan.Trial> trials, Sameness sameness, Path results) {
    sameness.checkKind(link.sandbox());
  }

  @Override
  public Optional<Quota> quota(Plan.Trial trial) {
    return Optional.ofNullable(profiles.get(trial.contestant().choice()))
        .flatMap(profile -> Optional.ofNullable(profile.quota()));
  }

  @Override
  public JournalEntry run(Plan.Trial trial, long earlierTries, TrialFolder folder, Brake brake)
      throws IOException {
    String run = link.server().hub().id();
    Messages.Ticket ticket =
        new Messages.Ticket(
            run,
            link.job(),
            trial.run().entrant(),
            trial.id(),
            trial.title(),
            brake.budget().spent(),
            brake.isUnproven());
    Watch watch = new Watch(trial, brake.budget());
    // The same in a resumed run, which therefore finds the trial under way or done.
    String id = "%s %s try %d".formatted(run, trial.title(), earlierTries + 1);
    Receipt receipt = new RemoteTrial(link, plan, id, ticket, watch::hear).await();
    JournalEntry entry = Json.read(id, link.store().fetch(receipt.entry()), JournalEntry.class);
    if (!entry.result().id().equals(trial.id())) {
      throw link.store().fault("has the result of another task for " + trial.title() + ".");
    }
    Parcel.unpack(link.store(), receipt.folder(), folder.path());
    watch.count(Brake.spentBy(entry.result()));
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

    void hear(String worker, Pulse pulse) {
      if (pulse.stage() != stage) {
        stage = pulse.stage();
        listener.began(trial, stage);
      }
      if (pulse.trouble() != null && troubles.add(worker + pulse.trouble())) {
        plan.context()
            .notices()
            .warn(worker + ": " + pulse.trouble() + " It keeps its results, and tries again");
      }
      count(pulse.spent());
      if (!halted && budget.reached().isPresent()) {
        halted = true;
        link.roll()
            .tell(
                worker,
                Messages.Topic.CAP_REACHED,
                new Messages.Halt(link.server().hub().id(), budget.spent()));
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
