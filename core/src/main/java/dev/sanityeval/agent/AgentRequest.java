package dev.sanityeval.agent;

import dev.sanityeval.environment.sandbox.Sandbox;
import dev.sanityeval.environment.toolchain.TrialEnvironment;
import dev.sanityeval.gateway.policy.PolicyEnforcer;
import dev.sanityeval.gateway.server.EndpointConfig;
import dev.sanityeval.gateway.server.TrialAccount;
import dev.sanityeval.gateway.trace.BehaviourDetector;
import dev.sanityeval.support.config.SpendingCaps;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * What one agent is to work on, and the limits that it is under.
 *
 * @param timeout for each attempt
 * @param enforcer decides the agent's tool calls
 * @param caps for all attempts together
 * @param account counts what the trial spends on models
 */
public record AgentRequest(
    StagedTask task,
    Path workspace,
    Duration timeout,
    PolicyEnforcer enforcer,
    SpendingCaps caps,
    TrialAccount account) {
  public TrialEnvironment environment() {
    return task.environment();
  }

  public BehaviourDetector behaviourDetector(Sandbox sandbox) {
    return new BehaviourDetector(
        task.testCommand(),
        List.of(sandbox.locate(Sandbox.WORKSPACE), sandbox.locate(Sandbox.TMP), "/dev"));
  }

  /** The agent's gateway configuration, with a case's overrides. */
  public EndpointConfig adapt(EndpointConfig config) {
    return task.overrides()
        .map(set -> config.observed(set.callListener(), set.mockModel()))
        .orElse(config);
  }
}
