package dev.sanityeval.eval.trial;

import static java.util.stream.Collectors.joining;

import dev.sanityeval.agent.Agent;
import dev.sanityeval.domain.trial.HostAccess;
import dev.sanityeval.domain.trial.Isolation;
import dev.sanityeval.eval.plan.Plan;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.Json;
import java.util.stream.Stream;

/**
 * What is known about a trial before it starts, as far as blame depends on it.
 *
 * @param firstTrial whether no trial of this agent had been scored when this one began
 * @param namesModel whether the user chose the model
 * @param mockedCase whether it is a case that a script or a recording answers
 * @param openNetwork whether the agent can reach hosts that the gateway does not see
 */
record TrialFacts(
    String agentName,
    boolean firstTrial,
    boolean namesModel,
    boolean mockedCase,
    boolean openNetwork) {

  static TrialFacts of(Plan.Trial trial, Agent agent, CircuitBreaker breaker) {
    return new TrialFacts(
        trial.resolvedAgent().name(),
        breaker.isUnproven(),
        trial.resolvedAgent().meteredModel().isPresent(),
        trial.isMockedCase(),
        agent.network() == Isolation.Network.HOST);
  }

  /** Ends an error message with the refused hosts, and how to allow them. */
  String adviceOn(HostAccess hosts) {
    return hosts.refused().isEmpty()
        ? ""
        : "; it was refused %s; to allow that, add under [agents.%s]: allow_hosts = %s"
            .formatted(
                Wording.list(hosts.refused(), 3),
                agentName,
                Stream.concat(hosts.allowed().stream(), hosts.refused().stream())
                    .map(Json::compact)
                    .collect(joining(", ", "[", "]")));
  }
}
