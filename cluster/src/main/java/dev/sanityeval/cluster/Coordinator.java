package dev.sanityeval.cluster;

import static java.util.Objects.requireNonNullElse;

import dev.sanityeval.agent.AgentSelection;
import dev.sanityeval.agent.ResolvedAgent;
import dev.sanityeval.agent.catalog.AgentResolver;
import dev.sanityeval.cluster.ClusterMessages.Hello;
import dev.sanityeval.cluster.ClusterMessages.Topic;
import dev.sanityeval.domain.run.ClusterAddress;
import dev.sanityeval.domain.run.PolicySnapshot;
import dev.sanityeval.domain.run.RunConfig;
import dev.sanityeval.domain.run.ScheduleOptions;
import dev.sanityeval.domain.trial.Isolation;
import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.eval.ExecutionTarget;
import dev.sanityeval.eval.TrialExecutor;
import dev.sanityeval.eval.plan.AgentDescriptor;
import dev.sanityeval.eval.plan.Plan;
import dev.sanityeval.eval.trial.RunListener;
import dev.sanityeval.gateway.llm.MockScript;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.errors.FailureKind;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Notices;
import dev.sanityeval.support.errors.Problems;
import dev.sanityeval.support.errors.Wording;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Runs a plan on a cluster. The workers define its agents, sandbox and hooks. */
record Coordinator(
    TemporalConnection server,
    WorkerDiscovery discovery,
    ClusterStore store,
    Map<AgentSelection, AgentDescriptor> descriptors)
    implements ExecutionTarget {
  /**
   * @throws EnvironmentException unless the server, a worker and the store answer
   */
  static ExecutionTarget open(ClusterAddress cluster, CommandContext context) {
    TemporalConnection server =
        TemporalConnection.connect(cluster, "coordinator", context.environment());
    try {
      WorkerDiscovery discovery = new WorkerDiscovery(server, context);
      String theirs = discovery.anyWorker().store();
      ClusterStore store =
          ClusterStore.at(requireNonNullElse(cluster.store(), theirs), context.environment());
      if (store.get(ClusterStore.MARKER_FILE).isEmpty()) {
        throw store.failure(
            "is not the workers', as seen from here. Theirs is %s; give its path or URL on this machine with --store."
                .formatted(theirs));
      }
      return new Coordinator(server, discovery, store, new LinkedHashMap<>());
    } catch (RuntimeException e) {
      server.close();
      throw e;
    }
  }

  @Override
  public Optional<ResolvedAgent> choose(
      AgentResolver own,
      AgentSelection selection,
      @Nullable MockScript mock,
      Problems problems,
      Problems missing) {
    var query = new ClusterMessages.AgentQuery(selection, mock != null);
    // Workers that differ from the first say so when they are offered the job.
    Optional<AgentDescriptor> descriptor =
        discovery.ask(Topic.DESCRIBE_AGENT, query, problems).stream()
            .flatMap(reply -> Optional.ofNullable(reply.descriptor()).stream())
            .findFirst();
    descriptor.ifPresent(found -> descriptors.put(found.selection(), found));
    return descriptor.map(AgentDescriptor::forPlanning);
  }

  @Override
  public Plan place(Plan plan, @Nullable Integer parallel) {
    int slots = discovery.present().values().stream().mapToInt(Hello::slots).sum();
    int atATime = requireNonNullElse(parallel, Math.clamp(slots, 1, ScheduleOptions.MAX_PARALLEL));
    PolicySnapshot theirs = descriptors.values().iterator().next().policySnapshot();
    return plan.with(
        config -> config.toCluster(server.cluster(), atATime, withWorkersHooks(config, theirs)));
  }

  private static PolicySnapshot withWorkersHooks(RunConfig config, PolicySnapshot workers) {
    PolicySnapshot own = config.policySnapshot();
    if (own.hooksHash() != null && !own.hooksHash().equals(workers.hooksHash())) {
      throw new InputException(
          "your hooks are not the workers', and would not run. Put them into each worker's configuration, or take them out of yours.");
    }
    return new PolicySnapshot(
        own.policy(), own.role(), own.policyHash(), workers.hooksHash(), workers.configHash());
  }

  @Override
  public TrialExecutor openExecutor(Plan plan, @Nullable Path output, RunListener listener)
      throws IOException {
    Isolation.Backend sandbox = discovery.anyWorker().sandbox();
    String job = ClusterJob.send(plan, sandbox, store);
    Problems problems = new Problems();
    int ready = discovery.ask(Topic.ADMIT, new ClusterMessages.JobOffer(job), problems).size();
    if (!problems.all().isEmpty()) {
      throw new EnvironmentException(
          FailureKind.WORKER_REFUSED,
          String.join("\n", problems.all()) + "\nNo agent was started.");
    }
    Notices notices = plan.context().notices();
    notices.info(Wording.count(ready, "worker") + " ready; the store is " + store.location());
    return new RemoteTrialExecutor(this, plan, job, sandbox, listener);
  }

  @Override
  public void close() {
    server.close();
  }
}
