package dev.sanityeval.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Stopwatch;
import dev.sanityeval.cluster.Messages.Reply;
import dev.sanityeval.config.Allowances;
import dev.sanityeval.config.Settings;
import dev.sanityeval.problem.EnvironmentException;
import dev.sanityeval.process.Cancelled;
import dev.sanityeval.run.Context;
import dev.sanityeval.run.Hub;
import dev.sanityeval.run.Workbench;
import dev.sanityeval.sandbox.Isolation;
import dev.sanityeval.sandbox.Shares;
import io.temporal.worker.WorkerFactory;
import io.temporal.worker.WorkerOptions;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Carries out {@code worker}: takes trials and answers questions until it is stopped. */
final class Worker {
  private static final Duration BETWEEN_CHECKS = Duration.ofSeconds(15);
  private static final Duration TIME_TO_STOP = Duration.ofSeconds(30);

  /**
   * What the machine's owner offers.
   *
   * @param permits what a run may give an agent, beyond that agent's own settings
   */
  record Terms(int slots, boolean noSandbox, Allowances permits) {}

  private final Context context;
  private final Server server;
  private final Shifts shifts;
  private final TrialActivity trials;
  private final Messages.Hello hello;

  private Worker(Context context, Server server, Store store, Shifts shifts, Messages.Hello hello) {
    this.context = context;
    this.server = server;
    this.shifts = shifts;
    this.hello = hello;
    trials = new TrialActivity(context, server.identity(), store, shifts);
  }

  /**
   * Returns after a signal.
   *
   * @throws EnvironmentException if the server, the store or the sandbox fails at the start
   */
  static void serve(Context context, Hub hub, Terms terms) throws IOException {
    Settings settings = context.settings();
    Store store =
        Store.at(
            requireNonNullElse(hub.store(), settings.cacheDir().resolve("store").toString()),
            context.environment());
    try (Server server = Server.connect(hub, "worker", context.environment())) {
      store.put(
          Store.MARK, "A cluster of sanity keeps its tasks and results here.\n".getBytes(UTF_8));
      Messages.Hello hello =
          new Messages.Hello(
              context.product().build().release(),
              terms.slots(),
              sandbox(context, settings, terms),
              store.location());
      try (Shifts shifts = new Shifts(context, store, terms)) {
        new Worker(context, server, store, shifts, hello).work();
      }
    }
  }

  private static String sandbox(Context context, Settings settings, Terms terms)
      throws IOException {
    try (Workbench bench =
        Workbench.open(context, settings, Shares.NONE, terms.noSandbox(), List.of())) {
      return bench.isolation(Isolation.Network.NONE).sandbox();
    }
  }

  private void work() throws IOException {
    WorkerFactory factory = WorkerFactory.newInstance(server.client());
    var forTrials = factory.newWorker(server.trialQueue(context.product()), options(hello.slots()));
    forTrials.registerWorkflowImplementationTypes(Workflows.OneTrial.class);
    forTrials.registerActivitiesImplementations(trials);
    var own = factory.newWorker(server.identity(), options(64));
    own.registerWorkflowImplementationTypes(Workflows.OneQuestion.class);
    own.registerActivitiesImplementations(new Answers());
    // Nothing is sent to the queue itself. Polling it puts a worker of any release on its list.
    factory
        .newWorker(server.hub().queue(), options(1))
        .registerWorkflowImplementationTypes(Workflows.OneQuestion.class);
    try {
      factory.start();
      while (!server.workers().contains(server.identity())) {
        context.processes().pause();
      }
      context
          .notices()
          .info(
              "Ready as %s: %d at a time, in %s, from queue %s; the store is %s"
                  .formatted(
                      server.identity(),
                      hello.slots(),
                      hello.sandbox(),
                      server.hub().queue(),
                      hello.store()));
      keepWatch();
    } catch (Cancelled _) {
      context.notices().info("Stopping. Trials under way go to other workers.");
    } catch (RuntimeException e) {
      throw server.explain(e);
    } finally {
      factory.shutdown();
      shifts.cancel();
      Stopwatch waited = Stopwatch.createStarted();
      while (trials.isBusy() && waited.elapsed().compareTo(TIME_TO_STOP) < 0) {
        factory.awaitTermination(100, TimeUnit.MILLISECONDS);
      }
      // For the last answers to reach the server.
      factory.awaitTermination(2, TimeUnit.SECONDS);
      factory.shutdownNow();
    }
  }

  private static WorkerOptions options(int slots) {
    return WorkerOptions.newBuilder()
        .setMaxConcurrentActivityExecutionSize(slots)
        .setMaxConcurrentActivityTaskPollers(1)
        .setMaxConcurrentWorkflowTaskPollers(2)
        // Spending and a cancellation both travel with a heartbeat.
        .setMaxHeartbeatThrottleInterval(TrialActivity.BEAT)
        // The default is one second, which a busy machine may take to load a class.
        .setDefaultDeadlockDetectionTimeout(Duration.ofSeconds(8).toMillis())
        .build();
  }

  /** The library reconnects by itself, but says nothing. */
  private void keepWatch() throws IOException {
    boolean connected = true;
    while (true) {
      for (Stopwatch waited = Stopwatch.createStarted();
          waited.elapsed().compareTo(BETWEEN_CHECKS) < 0; ) {
        context.processes().pause();
      }
      shifts.closeIdle();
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
        return Messages.write(
            switch (Messages.Topic.valueOf(topic)) {
              case HELLO -> hello;
              case PROFILE ->
                  new Reply(
                      List.of(), shifts.profile(Messages.read(question, Messages.Wanted.class)));
              case ADMIT -> {
                shifts.enter(Messages.read(question, Messages.Offer.class).job()).close();
                yield Reply.AGREED;
              }
              case CAP_REACHED -> {
                trials.halt(Messages.read(question, Messages.Halt.class));
                yield Reply.AGREED;
              }
            });
      } catch (IOException | RuntimeException e) {
        context.notices().warn("refused a run: " + e.getMessage());
        return Messages.write(Reply.to(e));
      }
    }
  }
}
