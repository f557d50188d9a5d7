package dev.sanityeval.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Stopwatch;
import dev.sanityeval.cluster.ClusterMessages.TrialRequest;
import dev.sanityeval.domain.trial.JournalEntry;
import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.eval.trial.RunListener;
import dev.sanityeval.gateway.server.Budget;
import dev.sanityeval.gateway.server.Budget.Spent;
import dev.sanityeval.support.config.SpendingCaps;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.io.Blake3;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.Json;
import dev.sanityeval.support.io.TempFolders;
import dev.sanityeval.support.process.CancelledException;
import dev.sanityeval.support.process.Futures;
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

  private final CommandContext context;
  private final String worker;
  private final ClusterStore store;
  private final JobCache jobs;
  private final Set<RunningTrial> underWay = ConcurrentHashMap.newKeySet();

  TrialActivity(CommandContext context, String worker, ClusterStore store, JobCache jobs) {
    this.context = context;
    this.worker = worker;
    this.store = store;
    this.jobs = jobs;
  }

  @Override
  public String runTrial(String ticket) {
    ActivityExecutionContext activity = Activity.getExecutionContext();
    RunningTrial runningTrial =
        new RunningTrial(
            ClusterMessages.read(ticket, TrialRequest.class),
            requireNonNull(activity.getInfo().getWorkflowId()));
    underWay.add(runningTrial);
    FutureTask<String> work = new FutureTask<>(runningTrial::run);
    Thread.ofPlatform().name("trial").daemon().start(work);
    ActivityCompletionException unwanted = null;
    while (!RemoteTrial.endsWithin(work, BEAT)) {
      try {
        activity.heartbeat(ClusterMessages.write(runningTrial.heartbeat()));
      } catch (ActivityCompletionFailureException _) {
        // The server is away. If it gives the trial up meanwhile, a later heartbeat says so.
      } catch (ActivityCompletionException e) {
        unwanted = e;
        runningTrial.drop();
      }
    }
    underWay.remove(runningTrial);
    try {
      return Futures.await(work);
    } catch (IOException | RuntimeException e) {
      if (e instanceof CancelledException
          || unwanted != null
          || context.processes().isCancelled()) {
        context.notices().info("Dropped " + runningTrial.request.title());
        throw unwanted != null
            ? unwanted
            : ApplicationFailure.newFailureWithCauseAndDelay(
                worker + " dropped it",
                "Dropped",
                null,
                context.processes().isCancelled() ? BEAT : UNTIL_ITS_OWN_CANCELLATION);
      }
      // As on one machine, the run stops: another try would pay for the agent again.
      context.notices().warn(runningTrial.request.title() + ": " + e.getMessage());
      throw ApplicationFailure.newNonRetryableFailure(
          worker + ": " + String.join("\n", ClusterMessages.Reply.to(e).objections()), "Refused");
    }
  }

  boolean isBusy() {
    return !underWay.isEmpty();
  }

  /** Has the gateway refuse the next request of each of the run's trials. */
  void halt(ClusterMessages.Halt halt) {
    underWay.stream()
        .filter(runningTrial -> runningTrial.request.run().equals(halt.run()))
        .forEach(runningTrial -> runningTrial.learn(halt.spent()));
  }

  private final class RunningTrial {
    private final TrialRequest request;
    private final String response;
    private volatile RunListener.Stage stage = RunListener.Stage.PREPARING;
    private volatile @Nullable String trouble;
    private JobCache.@Nullable OpenJob openJob;
    private boolean dropped;
    private Budget budget = new Budget(SpendingCaps.NONE);
    private Spent ofOthers;

    RunningTrial(TrialRequest request, String workflow) {
      this.request = request;
      response = "receipts/" + Blake3.of(workflow).replaceFirst("blake3:(..)", "$1/$1");
      ofOthers = request.spent();
      budget.spend(ofOthers);
    }

    String run() throws IOException {
      // The server may have forgotten a finished trial, or never heard of its end.
      Optional<byte[]> earlier = store.get(response);
      if (earlier.isPresent()) {
        return new String(earlier.get(), UTF_8);
      }
      try (JobCache.OpenJob entered = jobs.enter(request.job());
          TempFolders.Folder folder = jobs.scratch().folder("trial")) {
        context.notices().info("Starting " + request.title());
        JournalEntry entry =
            entered
                .station()
                .run(
                    request.agentIndex(),
                    request.task(),
                    folder.path(),
                    begin(entered),
                    request.unproven(),
                    next -> stage = next);
        finish();
        String done = handIn(entry, folder.path());
        context.notices().info(entry.result().status() + " " + request.title());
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
              ChunkedArchive.send(
                  store,
                  archive -> {
                    for (Path child : FileOps.children(folder)) {
                      archive.add(FileOps.name(child), child);
                    }
                  });
          String done =
              ClusterMessages.write(
                  new ClusterMessages.TrialResponse(
                      store.send(Json.compact(entry).getBytes(UTF_8)), files));
          store.put(response, done.getBytes(UTF_8));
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

    private synchronized Budget begin(JobCache.OpenJob entered) {
      checkWanted();
      openJob = entered;
      budget = new Budget(entered.caps());
      budget.spend(ofOthers);
      return budget;
    }

    private synchronized void finish() {
      openJob = null;
    }

    private synchronized void checkWanted() {
      if (dropped) {
        throw new CancelledException();
      }
    }

    synchronized void drop() {
      dropped = true;
      if (openJob != null) {
        openJob.cancel();
      }
    }

    synchronized void learn(Spent byAll) {
      budget.spend(byAll);
      ofOthers = ofOthers.plus(byAll);
    }

    synchronized ClusterMessages.Heartbeat heartbeat() {
      return new ClusterMessages.Heartbeat(stage, budget.spent().minus(ofOthers), trouble);
    }
  }
}
