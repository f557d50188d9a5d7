package dev.sanityeval.agent;

import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.environment.sandbox.Sandbox;
import dev.sanityeval.environment.toolchain.InstalledToolchain;
import dev.sanityeval.gateway.policy.PolicyEnforcer;
import dev.sanityeval.gateway.server.Budget;
import dev.sanityeval.gateway.server.EndpointConfig;
import dev.sanityeval.gateway.trace.BehaviourDetector;
import dev.sanityeval.support.config.SpendingCaps;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * One task, staged for one agent.
 *
 * @param timeout for each attempt
 * @param legacy whether the hidden tests are in the workspace
 * @param enforcer decides the agent's tool calls
 * @param caps for all attempts together
 * @param budget the whole run's
 * @param overrides empty unless the task is a case
 */
public record AgentRequest(
    TaskContent content,
    InstalledToolchain installed,
    Path workspace,
    Duration timeout,
    boolean legacy,
    int attempts,
    Feedback feedback,
    PolicyEnforcer enforcer,
    SpendingCaps caps,
    Budget budget,
    Optional<CaseOverrides> overrides) {
  /** Looks at the workspace between two attempts, while nothing of the agent is running. */
  public interface Feedback {
    /**
     * @param attempt the number of the one that has ended
     * @return what the agent is to be told; empty if there is no call for another attempt
     */
    Optional<String> afterAttempt(int attempt) throws IOException;
  }

  public BehaviourDetector behaviourDetector(Sandbox sandbox) {
    return new BehaviourDetector(
        content.task().validation().command(),
        List.of(sandbox.locate(Sandbox.WORKSPACE), sandbox.locate(Sandbox.TMP), "/dev"));
  }

  /** The agent's own terms, as this trial changes them. */
  public EndpointConfig adapt(EndpointConfig endpointConfig) {
    return overrides
        .map(set -> endpointConfig.observed(set.callListener(), set.mockModel()))
        .orElse(endpointConfig);
  }
}
