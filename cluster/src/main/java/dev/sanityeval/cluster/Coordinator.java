package dev.sanityeval.cluster;

import static java.util.Objects.requireNonNullElse;

import dev.sanityeval.agent.Choice;
import dev.sanityeval.agent.Contestant;
import dev.sanityeval.agent.Contestants;
import dev.sanityeval.cluster.Messages.Hello;
import dev.sanityeval.cluster.Messages.Topic;
import dev.sanityeval.model.Script;
import dev.sanityeval.policy.Governance;
import dev.sanityeval.problem.EnvironmentException;
import dev.sanityeval.problem.InputException;
import dev.sanityeval.problem.Problems;
import dev.sanityeval.problem.Wording;
import dev.sanityeval.run.Context;
import dev.sanityeval.run.Crew;
import dev.sanityeval.run.Hub;
import dev.sanityeval.run.Plan;
import dev.sanityeval.run.Profile;
import dev.sanityeval.run.RunConfig;
import dev.sanityeval.run.RunListener;
import dev.sanityeval.run.Scheduler;
import dev.sanityeval.run.Workplace;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A cluster as the place of a plan. The workers define its agents, sandbox and hooks. */
final class Coordinator implements Workplace {
  private final Server server;
  private final Roll roll;
  private final Store store;
  private final Map<Choice, Profile> profiles = new LinkedHashMap<>();

  private Coordinator(Server server, Context context) {
    this.server = server;
    roll = new Roll(server, context);
    String named = server.hub().store();
    store = Store.at(named != null ? named : anyWorker().store(), context.environment());
    if (store.get(Store.MARK).isEmpty()) {
      throw store.fault(
          "is not the workers', as seen from here. Theirs is %s; name the way to it with --store."
              .formatted(anyWorker().store()));
    }
  }

  /**
   * @throws EnvironmentException unless the server, a worker and the store answer
   */
  static Workplace open(Hub hub, Context context) {
    Server server = Server.connect(hub, "coordinator", context.environment());
    try {
      return new Coordinator(server, context);
    } catch (RuntimeException e) {
      server.close();
      throw e;
    }
  }

  private Hello anyWorker() {
    return roll.present().values().stream().findFirst().orElseThrow(roll::nobody);
  }

  @Override
  public Optional<Contestant> choose(
      Contestants own, Choice choice, @Nullable Script mock, Problems problems, Problems lacks) {
    // Workers that differ from the first say so when they are offered the job.
    Optional<Profile> profile =
        roll.ask(Topic.PROFILE, new Messages.Wanted(choice, mock != null), problems).stream()
            .flatMap(reply -> Optional.ofNullable(reply.profile()).stream())
            .findFirst();
    profile.ifPresent(found -> profiles.put(found.choice(), found));
    return profile.map(Profile::standIn);
  }

  @Override
  public Plan place(Plan plan, @Nullable Integer parallel) {
    int slots = roll.present().values().stream().mapToInt(Hello::slots).sum();
    int atATime = requireNonNullElse(parallel, Math.clamp(slots, 1, Scheduler.MOST_PARALLEL));
    Governance theirs = profiles.values().iterator().next().governance();
    return plan.with(config -> config.toCluster(server.hub(), atATime, under(config, theirs)));
  }

  private static Governance under(RunConfig config, Governance workers) {
    Governance own = requireNonNullElse(config.governance(), Governance.NONE);
    if (own.hooksHash() != null && !own.hooksHash().equals(workers.hooksHash())) {
      throw new InputException(
          "your hooks are not the workers', and would not run. Put them into each worker's configuration, or take them out of yours.");
    }
    return new Governance(
        own.policy(), own.role(), own.policyHash(), workers.hooksHash(), workers.configHash());
  }

  @Override
  public Crew hire(Plan plan, @Nullable Path output, RunListener listener) throws IOException {
    String sandbox = anyWorker().sandbox();
    String job = Job.send(plan, sandbox, store);
    Problems objections = new Problems();
    int ready = roll.ask(Topic.ADMIT, new Messages.Offer(job), objections).size();
    if (!objections.all().isEmpty()) {
      throw new EnvironmentException(
          "worker_refused", String.join("\n", objections.all()) + "\nNo agent was started.");
    }
    plan.context()
        .notices()
        .info(Wording.count(ready, "worker") + " ready; the store is " + store.location());
    return new RemoteCrew(
        new RemoteCrew.Link(server, roll, store, job, sandbox), plan, profiles, listener);
  }

  @Override
  public void close() {
    server.close();
  }
}
