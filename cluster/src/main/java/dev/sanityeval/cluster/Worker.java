package dev.sanityeval.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Stopwatch;
import dev.sanityeval.cluster.ClusterMessages.Reply;
import dev.sanityeval.domain.run.ClusterAddress;
import dev.sanityeval.domain.trial.Isolation;
import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.environment.sandbox.SharedPaths;
import dev.sanityeval.eval.ClusterProvider.WorkerLimits;
import dev.sanityeval.eval.trial.TrialServices;
import dev.sanityeval.support.config.Settings;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.process.CancelledException;
import io.temporal.worker.WorkerFactory;
import io.temporal.worker.WorkerOptions;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Implements {@code worker}: runs trials and answers coordinators' questions until stopped. */
record Worker(
    CommandContext context,
    TemporalConnection server,
    JobCache jobs,
    TrialActivity trials,
    ClusterMessages.Hello hello) {
  private static final Duration CHECK_INTERVAL = Duration.ofSeconds(15);
  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(30);

  /**
   * Returns after a signal.
   *
   * @throws EnvironmentException if the server, the store or the sandbox fails at the start
   */
  static void serve(CommandContext context, ClusterAddress cluster, WorkerLimits limits)
      throws IOException {
    Settings settings = context.settings();
    String location =
        requireNonNullElse(cluster.store(), settings.cacheDir().resolve("store").toString());
    ClusterStore store = ClusterStore.at(location, context.environment());
    try (TemporalConnection server =
        TemporalConnection.connect(cluster, "worker", context.environment())) {
      store.put(
          ClusterStore.MARKER_FILE,
          "A cluster of sanity keeps its tasks and results here.\n".getBytes(UTF_8));
      ClusterMessages.Hello hello =
          new ClusterMessages.Hello(
              context.installation().build().release(),
              limits.slots(),
              sandbox(context, settings, limits),
              store.location());
      try (JobCache jobs = new JobCache(context, store, limits)) {
        TrialActivity trials = new TrialActivity(context, server.identity(), store, jobs);
        new Worker(context, server, jobs, trials, hello).work();
      }
    }
  }

  private static Isolation.Backend sandbox(
      CommandContext context, Settings settings, WorkerLimits limits) throws IOException {
    try (TrialServices services =
        TrialServices.open(context, settings, SharedPaths.NONE, limits.noSandbox(), List.of())) {
      return services.isolation(Isolation.Network.NONE).sandbox();
    }
  }

  private void work() throws IOException {
    WorkerFactory factory = WorkerFactory.newInstance(server.client());
    var forTrials =
        factory.newWorker(server.trialQueue(context.installation()), options(hello.slots()));
    forTrials.registerWorkflowImplementationTypes(Workflows.OneTrial.class);
    forTrials.registerActivitiesImplementations(trials);
    var own = factory.newWorker(server.identity(), options(64));
    own.registerWorkflowImplementationTypes(Workflows.OneQuestion.class);
    own.registerActivitiesImplementations(new Answers());
    // Nothing is sent to the queue itself. Polling it puts a worker of any release on its list.
    String queue = server.cluster().queue();
    factory
        .newWorker(queue, options(1))
        .registerWorkflowImplementationTypes(Workflows.OneQuestion.class);
    try {
      factory.start();
      while (!server.workers().contains(server.identity())) {
        context.processes().pause();
      }
      String ready =
          "Ready as %s: %d at a time, in %s, from queue %s; the store is %s"
              .formatted(server.identity(), hello.slots(), hello.sandbox(), queue, hello.store());
      context.notices().info(ready);
      monitor();
    } catch (CancelledException _) {
      context.notices().info("Stopping. Running trials go to other workers.");
    } catch (RuntimeException e) {
      throw server.explain(e);
    } finally {
      factory.shutdown();
      jobs.cancel();
      Stopwatch waited = Stopwatch.createStarted();
      while (trials.isBusy() && waited.elapsed().compareTo(STOP_TIMEOUT) < 0) {
        factory.awaitTermination(100, TimeUnit.MILLISECONDS);
      }
      // Let the last answers reach the server.
      factory.awaitTermination(2, TimeUnit.SECONDS);
      factory.shutdownNow();
    }
  }

  private static WorkerOptions options(int slots) {
    return WorkerOptions.newBuilder()
        .setMaxConcurrentActivityExecutionSize(slots)
        .setMaxConcurrentActivityTaskPollers(1)
        .setMaxConcurrentWorkflowTaskPollers(2)
        // Heartbeats carry both spending and cancellation, so do not delay them.
        .setMaxHeartbeatThrottleInterval(TrialActivity.HEARTBEAT_INTERVAL)
        // The default is one second, which a busy machine may take to load a class.
        .setDefaultDeadlockDetectionTimeout(Duration.ofSeconds(8).toMillis())
        .build();
  }

  /** Closes idle jobs, and reports a lost connection, which the library retries silently. */
  private void monitor() throws IOException {
    boolean connected = true;
    while (true) {
      for (Stopwatch waited = Stopwatch.createStarted();
          waited.elapsed().compareTo(CHECK_INTERVAL) < 0; ) {
        context.processes().pause();
      }
      jobs.closeIdle();
      try {
        var _ = server.workers();
        if (!connected) {
          context.notices().info("The server answers again.");
        }
        connected = true;
      } catch (EnvironmentException e) {
        if (connected) {
          context.notices().warn(e.getMessage() + " This worker keeps trying");
        }
        connected = false;
      }
    }
  }

  private final class Answers implements Workflows.Questions {
    @Override
    public String answer(String topic, String question) {
      try {
        return ClusterMessages.write(
            switch (ClusterMessages.Topic.valueOf(topic)) {
              case HELLO -> hello;
              case DESCRIBE_AGENT -> {
                var query = ClusterMessages.read(question, ClusterMessages.AgentQuery.class);
                yield new Reply(List.of(), jobs.descriptor(query));
              }
              case ADMIT -> {
                jobs.enter(ClusterMessages.read(question, ClusterMessages.JobOffer.class).job())
                    .close();
                yield Reply.OK;
              }
              case CAP_REACHED -> {
                trials.capReached(ClusterMessages.read(question, ClusterMessages.CapReached.class));
                yield Reply.OK;
              }
            });
      } catch (IOException | RuntimeException e) {
        context.notices().warn("refused a run: " + e.getMessage());
        return ClusterMessages.write(Reply.to(e));
      }
    }
  }
}
