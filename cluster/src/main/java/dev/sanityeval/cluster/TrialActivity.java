package dev.sanityeval.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Stopwatch;
import dev.sanityeval.cluster.Messages.Ticket;
import dev.sanityeval.config.Caps;
import dev.sanityeval.gateway.Budget;
import dev.sanityeval.gateway.Budget.Spent;
import dev.sanityeval.problem.EnvironmentException;
import dev.sanityeval.process.Cancelled;
import dev.sanityeval.process.Futures;
import dev.sanityeval.run.Context;
import dev.sanityeval.run.JournalEntry;
import dev.sanityeval.run.RunListener;
import dev.sanityeval.storage.Blake3;
import dev.sanityeval.storage.Json;
import dev.sanityeval.storage.Scratch;
import dev.sanityeval.storage.Trees;
import io.temporal.activity.Activity;
import io.temporal.activity.ActivityExecutionContext;
import io.temporal.client.ActivityCompletionException;
import io.temporal.client.ActivityCompletionFailureException;
import io.temporal.failure.ApplicationFailure;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;

/** A trial on a worker: it runs on a thread of its own, while the activity's sends heartbeats. */
final class TrialActivity implements Workflows.Trials {
  static final Duration BEAT = Duration.ofSeconds(1);

  /**
   * One cancellation ends all trials of a shift, and those of the others are usually on their way.
   */
  private static final Duration UNTIL_ITS_OWN_CANCELLATION = Duration.ofSeconds(10);

  private final Context context;
  private final String worker;
  private final Store store;
  private final Shifts shifts;
  private final Set<Errand> underWay = ConcurrentHashMap.newKeySet();

  TrialActivity(Context context, String worker, Store store, Shifts shifts) {
    this.context = context;
    this.worker = worker;
    this.store = store;
    this.shifts = shifts;
  }

  @Override
  public String runTrial(String ticket) {
    ActivityExecutionContext activity = Activity.getExecutionContext();
    Errand errand =
        new Errand(
            Messages.read(ticket, Ticket.class),
            requireNonNull(activity.getInfo().getWorkflowId()));
    underWay.add(errand);
    FutureTask<String> work = new FutureTask<>(errand::run);
    Thread.ofPlatform().name("trial").daemon().start(work);
    ActivityCompletionException unwanted = null;
    while (!RemoteTrial.endsWithin(work, BEAT)) {
      try {
        activity.heartbeat(Messages.write(errand.pulse()));
      } catch (ActivityCompletionFailureException _) {
        // The server is away. If it gives the trial up meanwhile, a later heartbeat says so.
      } catch (ActivityCompletionException e) {
        unwanted = e;
        errand.drop();
      }
    }
    underWay.remove(errand);
    try {
      return Futures.await(work);
    } catch (IOException | RuntimeException e) {
      if (e instanceof Cancelled || unwanted != null || context.processes().isCancelled()) {
        context.notices().info("Dropped " + errand.ticket.title());
        throw unwanted != null
            ? unwanted
            : ApplicationFailure.newFailureWithCauseAndDelay(
                worker + " dropped it",
                "Dropped",
                null,
                context.processes().isCancelled() ? BEAT : UNTIL_ITS_OWN_CANCELLATION);
      }
      // As on one machine, the run stops: another try would pay for the agent again.
      context.notices().warn(errand.ticket.title() + ": " + e.getMessage());
      throw ApplicationFailure.newNonRetryableFailure(
          worker + ": " + String.join("\n", Messages.Reply.to(e).objections()), "Refused");
    }
  }

  boolean isBusy() {
    return !underWay.isEmpty();
  }

  /** Has the gateway refuse the next request of each of the run's trials. */
  void halt(Messages.Halt halt) {
    underWay.stream()
        .filter(errand -> errand.ticket.run().equals(halt.run()))
        .forEach(errand -> errand.learn(halt.spent()));
  }

  private final class Errand {
    private final Ticket ticket;
    private final String receipt;
    private volatile RunListener.Stage stage = RunListener.Stage.PREPARING;
    private volatile @Nullable String trouble;
    private Shifts.@Nullable Shift shift;
    private boolean dropped;
    private Budget budget = new Budget(Caps.NONE);
    private Spent ofOthers;

    Errand(Ticket ticket, String workflow) {
      this.ticket = ticket;
      receipt = "receipts/" + Blake3.of(workflow).replaceFirst("blake3:(..)", "$1/$1");
      ofOthers = ticket.spent();
      budget.spend(ofOthers);
    }

    String run() throws IOException {
      // The server may have forgotten a finished trial, or never heard of its end.
      Optional<byte[]> earlier = store.get(receipt);
      if (earlier.isPresent()) {
        return new String(earlier.get(), UTF_8);
      }
      try (Shifts.Shift entered = shifts.enter(ticket.job());
          Scratch.Folder folder = shifts.scratch().folder("trial")) {
        context.notices().info("Starting " + ticket.title());
        JournalEntry entry =
            entered
                .station()
                .run(
                    ticket.entrant(),
                    ticket.task(),
                    folder.path(),
                    begin(entered),
                    ticket.unproven(),
                    next -> stage = next);
        finish();
        String done = handIn(entry, folder.path());
        context.notices().info(entry.result().status() + " " + ticket.title());
        return done;
      } finally {
        finish();
      }
    }

    /** The trial is paid for, so it outwaits a store that is away. */
    private String handIn(JournalEntry entry, Path folder) throws IOException {
      while (true) {
        try {
          String files =
              Parcel.send(
                  store,
                  parcel -> {
                    for (Path child : Trees.children(folder)) {
                      parcel.add(Trees.name(child), child);
                    }
                  });
          String done =
              Messages.write(
                  new Messages.Receipt(store.send(Json.compact(entry).getBytes(UTF_8)), files));
          store.put(receipt, done.getBytes(UTF_8));
          return done;
        } catch (EnvironmentException e) {
          if (trouble == null) {
            context
                .notices()
                .warn(e.getMessage() + " This worker keeps the result, and tries again");
            trouble = e.getMessage();
          }
          for (Stopwatch waited = Stopwatch.createStarted(); waited.elapsed().toSeconds() < 2; ) {
            checkWanted();
            context.processes().pause();
          }
        }
      }
    }

    private synchronized Budget begin(Shifts.Shift entered) {
      checkWanted();
      shift = entered;
      budget = new Budget(entered.caps());
      budget.spend(ofOthers);
      return budget;
    }

    private synchronized void finish() {
      shift = null;
    }

    private synchronized void checkWanted() {
      if (dropped) {
        throw new Cancelled();
      }
    }

    synchronized void drop() {
      dropped = true;
      if (shift != null) {
        shift.cancel();
      }
    }

    synchronized void learn(Spent byAll) {
      budget.spend(byAll);
      ofOthers = ofOthers.plus(byAll);
    }

    synchronized Messages.Pulse pulse() {
      return new Messages.Pulse(stage, budget.spent().minus(ofOthers), trouble);
    }
  }
}
