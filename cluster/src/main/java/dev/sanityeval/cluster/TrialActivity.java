package dev.sanityeval.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Stopwatch;
import dev.sanityeval.cluster.ClusterMessages.TrialRequest;
import dev.sanityeval.cluster.ClusterMessages.TrialResponse;
import dev.sanityeval.domain.trial.JournalEntry;
import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.eval.trial.RunListener;
import dev.sanityeval.gateway.server.Budget;
import dev.sanityeval.gateway.server.Budget.Spent;
import dev.sanityeval.support.config.SpendingCaps;
import dev.sanityeval.support.errors.EnvironmentException;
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
import org.apache.commons.io.function.IOSupplier;
import org.jspecify.annotations.Nullable;

/** A trial on a worker: it runs on its own thread, while the activity's thread sends heartbeats. */
final class TrialActivity implements Workflows.Trials {
  static final Duration HEARTBEAT_INTERVAL = Duration.ofSeconds(1);

  /** Cancelling one trial drops all of its job. This lets the others' cancellations arrive. */
  private static final Duration RETRY_DELAY = Duration.ofSeconds(10);

  private final CommandContext context;
  private final String worker;
  private final ClusterStore store;
  private final JobCache jobs;
  private final Set<RunningTrial> running = ConcurrentHashMap.newKeySet();

  TrialActivity(CommandContext context, String worker, ClusterStore store, JobCache jobs) {
    this.context = context;
    this.worker = worker;
    this.store = store;
    this.jobs = jobs;
  }

  @Override
  public String runTrial(String request) {
    ActivityExecutionContext activity = Activity.getExecutionContext();
    RunningTrial trial =
        new RunningTrial(
            ClusterMessages.read(request, TrialRequest.class),
            requireNonNull(activity.getInfo().getWorkflowId()));
    running.add(trial);
    FutureTask<String> work = new FutureTask<>(trial::run);
    Thread.ofPlatform().name("trial").daemon().start(work);
    ActivityCompletionException cancellation = null;
    while (!RemoteTrial.endsWithin(work, HEARTBEAT_INTERVAL)) {
      try {
        activity.heartbeat(ClusterMessages.write(trial.heartbeat()));
      } catch (ActivityCompletionFailureException _) {
        // The server is unreachable. If it times the trial out, a later heartbeat says so.
      } catch (ActivityCompletionException e) {
        cancellation = e;
        trial.drop();
      }
    }
    running.remove(trial);
    try {
      return Futures.await(work);
    } catch (IOException | RuntimeException e) {
      if (e instanceof CancelledException
          || cancellation != null
          || context.processes().isCancelled()) {
        context.notices().info("Dropped " + trial.request.title());
        throw cancellation != null
            ? cancellation
            : ApplicationFailure.newFailureWithCauseAndDelay(
                worker + " dropped it",
                "Dropped",
                null,
                context.processes().isCancelled() ? HEARTBEAT_INTERVAL : RETRY_DELAY);
      }
      // As on one machine, the run stops: another try would pay for the agent again.
      context.notices().warn(trial.request.title() + ": " + e.getMessage());
      throw ApplicationFailure.newNonRetryableFailure(
          worker + ": " + String.join("\n", ClusterMessages.Reply.to(e).problems()), "Refused");
    }
  }

  boolean isBusy() {
    return !running.isEmpty();
  }

  /** Makes the gateway refuse the next request of each of the run's trials. */
  void capReached(ClusterMessages.CapReached capReached) {
    running.stream()
        .filter(trial -> trial.request.run().equals(capReached.run()))
        .forEach(trial -> trial.addSpentByOthers(capReached.spent()));
  }

  private final class RunningTrial {
    private final TrialRequest request;
    private final StoredTries tries;
    private final WorkerTryRecorder recorder;
    private volatile RunListener.Stage stage = RunListener.Stage.PREPARING;
    private volatile @Nullable String storeError;
    private JobCache.@Nullable OpenJob openJob;
    private boolean dropped;
    private Budget budget = new Budget(SpendingCaps.NONE);
    private Spent spentByOthers;

    RunningTrial(TrialRequest request, String workflow) {
      this.request = request;
      tries = new StoredTries(store, workflow);
      recorder = new WorkerTryRecorder(tries, this::untilStored);
      spentByOthers = request.spent();
      budget.spend(spentByOthers);
    }

    String run() throws IOException {
      // The server may have forgotten a finished trial, or never received its result.
      Optional<String> earlier = tries.receipt();
      if (earlier.isPresent()) {
        return earlier.get();
      }
      Spent lost =
          tries.records().stream()
              .map(entry -> Spent.of(entry.result().ledger()))
              .reduce(Spent.NOTHING, Spent::plus);
      try (JobCache.OpenJob entered = jobs.enter(request.job());
          TempFolders.Folder folder = jobs.scratch().folder("trial")) {
        context.notices().info("Starting " + request.title());
        JournalEntry entry =
            entered
                .runner()
                .run(
                    request.agentIndex(),
                    request.task(),
                    folder.path(),
                    begin(entered, lost),
                    request.unproven(),
                    recorder,
                    next -> stage = next);
        finish();
        String done = upload(entry, folder.path());
        context.notices().info(entry.result().status() + " " + request.title());
        return done;
      } finally {
        finish();
        recorder.flush();
      }
    }

    /** Retries while the store is unreachable, because the trial is already paid for. */
    private String upload(JournalEntry entry, Path folder) throws IOException {
      return untilStored(() -> {
        String files =
            ChunkedArchive.send(
                store,
                archive -> {
                  for (Path child : FileOps.children(folder)) {
                    archive.add(FileOps.name(child), child);
                  }
                });
        String entryHash = store.send(Json.compact(entry).getBytes(UTF_8));
        String done = ClusterMessages.write(new TrialResponse(entryHash, files, recorder.number()));
        tries.putReceipt(done);
        return done;
      });
    }

    private <T> T untilStored(IOSupplier<T> step) throws IOException {
      while (true) {
        try {
          return step.get();
        } catch (EnvironmentException e) {
          if (storeError == null) {
            storeError = e.getMessage();
            context.notices().warn(storeError + " This worker keeps the result, and tries again");
          }
          for (Stopwatch waited = Stopwatch.createStarted(); waited.elapsed().toSeconds() < 2; ) {
            checkNotDropped();
            context.processes().pause();
          }
        }
      }
    }

    private synchronized Budget begin(JobCache.OpenJob entered, Spent onLostWorkers) {
      checkNotDropped();
      openJob = entered;
      budget = new Budget(entered.caps());
      budget.spend(spentByOthers.plus(onLostWorkers));
      return budget;
    }

    private synchronized void finish() {
      openJob = null;
    }

    private synchronized void checkNotDropped() {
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

    synchronized void addSpentByOthers(Spent byAll) {
      budget.spend(byAll);
      spentByOthers = spentByOthers.plus(byAll);
    }

    synchronized ClusterMessages.Heartbeat heartbeat() {
      return new ClusterMessages.Heartbeat(stage, budget.spent().minus(spentByOthers), storeError);
    }
  }
}
