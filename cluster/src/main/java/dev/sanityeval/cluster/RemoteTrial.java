package dev.sanityeval.cluster;

import com.google.common.base.Stopwatch;
import dev.sanityeval.cluster.ClusterMessages.Heartbeat;
import dev.sanityeval.cluster.ClusterMessages.TrialResponse;
import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.eval.plan.Plan;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.errors.FailureKind;
import dev.sanityeval.support.process.CancelledException;
import io.temporal.api.enums.v1.PendingActivityState;
import io.temporal.api.enums.v1.WorkflowIdReusePolicy;
import io.temporal.api.workflow.v1.PendingActivityInfo;
import io.temporal.client.WorkflowExecutionAlreadyStarted;
import io.temporal.client.WorkflowFailedException;
import io.temporal.client.WorkflowNotFoundException;
import io.temporal.client.WorkflowOptions;
import io.temporal.client.WorkflowServiceException;
import io.temporal.client.WorkflowStub;
import io.temporal.common.converter.DefaultDataConverter;
import io.temporal.failure.ActivityFailure;
import io.temporal.failure.ApplicationFailure;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BiConsumer;

/** One trial's workflow on the coordinator: starts or reattaches to it, polls it, cancels it. */
final class RemoteTrial {
  private static final Duration PICKUP_TIMEOUT = Duration.ofSeconds(15);
  private static final Duration CANCEL_TIMEOUT = Duration.ofSeconds(10);

  /** All trials together poll the server no more often than this. */
  private static final int POLLS_PER_SECOND = 50;

  private final TemporalConnection server;
  private final WorkerDiscovery discovery;
  private final CommandContext context;
  private final String id;
  private final ClusterMessages.TrialRequest request;
  private final BiConsumer<String, Heartbeat> listener;
  private final Duration pollInterval;
  private final Stopwatch sinceActive = Stopwatch.createStarted();
  private int attempt = 1;
  private boolean ended;

  /**
   * @param listener takes a worker's name and its heartbeat
   */
  RemoteTrial(
      Coordinator coordinator,
      Plan plan,
      String id,
      ClusterMessages.TrialRequest request,
      BiConsumer<String, Heartbeat> listener) {
    server = coordinator.server();
    discovery = coordinator.discovery();
    context = plan.context();
    this.id = id;
    this.request = request;
    this.listener = listener;
    pollInterval =
        Duration.ofMillis(
            Math.max(1000, 1000L * plan.common().schedule().trialsAtATime() / POLLS_PER_SECOND));
  }

  /**
   * @throws EnvironmentException if the server or all workers are lost, or a worker cannot run it
   */
  TrialResponse await() {
    while (true) {
      ended = false;
      boolean fresh = start();
      try {
        return follow(server.client().newUntypedWorkflowStub(id));
      } catch (WorkflowFailedException e) {
        ended = true;
        context.processes().checkCancelled();
        // An earlier coordinator's workflow may have been ending as this one found it.
        if (fresh) {
          throw explain(e);
        }
      }
    }
  }

  /** Whether the workflow is known to have ended, so that no worker goes on with the trial. */
  boolean hasEnded() {
    return ended;
  }

  /** False if the workflow is running or has succeeded. */
  private boolean start() {
    WorkflowOptions options =
        WorkflowOptions.newBuilder()
            .setWorkflowId(id)
            .setTaskQueue(server.trialQueue(context.installation()))
            .setWorkflowIdReusePolicy(
                WorkflowIdReusePolicy.WORKFLOW_ID_REUSE_POLICY_ALLOW_DUPLICATE_FAILED_ONLY)
            .build();
    WorkflowStub stub = server.client().newUntypedWorkflowStub(Workflows.TRIAL, options);
    try {
      var _ = stub.start(ClusterMessages.write(request));
      return true;
    } catch (WorkflowExecutionAlreadyStarted _) {
      context.notices().info("Reattached to " + request.title());
      return false;
    } catch (RuntimeException e) {
      throw server.explain(e);
    }
  }

  private TrialResponse follow(WorkflowStub stub) {
    CompletableFuture<String> result = stub.getResultAsync(String.class);
    Stopwatch sincePoll = Stopwatch.createStarted();
    try {
      while (!endsWithin(result, Duration.ofMillis(200))) {
        context.processes().checkCancelled();
        if (sincePoll.elapsed().compareTo(pollInterval) >= 0) {
          poll(stub);
          sincePoll.reset().start();
        }
      }
    } catch (CancelledException e) {
      cancel(stub);
      // A trial that finishes meanwhile is kept.
      if (!endsWithin(result, CANCEL_TIMEOUT)) {
        throw e;
      }
    }
    if (result.isCompletedExceptionally()) {
      throw result.exceptionNow() instanceof RuntimeException e
          ? server.explain(e)
          : new IllegalStateException(result.exceptionNow());
    }
    return ClusterMessages.read(result.resultNow(), TrialResponse.class);
  }

  private void cancel(WorkflowStub stub) {
    try {
      stub.cancel();
    } catch (WorkflowNotFoundException _) {
      // It has just ended.
    } catch (WorkflowServiceException _) {
      context.notices().warn(request.title() + " could not be cancelled, and may go on");
    }
  }

  private void poll(WorkflowStub stub) {
    Optional<PendingActivityInfo> activity = server.activityOf(id);
    if (activity.isPresent() && activity.get().getAttempt() > attempt) {
      attempt = activity.get().getAttempt();
      context.notices().warn(request.title() + " lost its worker, and starts again");
    }
    activity
        .filter(info -> info.getState() != PendingActivityState.PENDING_ACTIVITY_STATE_SCHEDULED)
        .ifPresent(this::onHeartbeat);
    if (sinceActive.elapsed().compareTo(PICKUP_TIMEOUT) > 0 && discovery.recent().isEmpty()) {
      // Otherwise the next worker to start would run it, and spend money with no coordinator.
      try {
        stub.terminate("no worker");
      } catch (WorkflowNotFoundException _) {
        return;
      }
      ended = true;
      throw discovery.noWorker();
    }
  }

  private void onHeartbeat(PendingActivityInfo activity) {
    sinceActive.reset().start();
    if (activity.hasHeartbeatDetails()) {
      String heartbeat =
          DefaultDataConverter.STANDARD_INSTANCE.fromPayloads(
              0, Optional.of(activity.getHeartbeatDetails()), String.class, String.class);
      listener.accept(
          activity.getLastWorkerIdentity(), ClusterMessages.read(heartbeat, Heartbeat.class));
    }
  }

  private EnvironmentException explain(WorkflowFailedException e) {
    String why =
        !(e.getCause() instanceof ActivityFailure activity)
            ? "its workflow was cancelled or ended on the server."
            : activity.getCause() instanceof ApplicationFailure refusal && refusal.isNonRetryable()
                ? refusal.getOriginalMessage()
                : "it lost its worker "
                    + Workflows.MAX_WORKERS_LOST
                    + " times. See the workers' logs.";
    return new EnvironmentException(FailureKind.WORKER_FAILED, request.title() + ": " + why);
  }

  static boolean endsWithin(Future<?> work, Duration time) {
    try {
      var _ = work.get(time.toMillis(), TimeUnit.MILLISECONDS);
    } catch (ExecutionException | TimeoutException _) {
      // The caller checks the outcome.
    } catch (InterruptedException e) {
      throw CancelledException.by(e);
    }
    return work.isDone();
  }
}
