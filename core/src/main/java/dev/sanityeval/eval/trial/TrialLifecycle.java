package dev.sanityeval.eval.trial;

import dev.sanityeval.agent.Agent;
import dev.sanityeval.agent.AgentRequest;
import dev.sanityeval.agent.AgentResult;
import dev.sanityeval.gateway.policy.PolicyEnforcer;
import dev.sanityeval.gateway.server.Budget;
import dev.sanityeval.gateway.trace.TrialLogs;
import dev.sanityeval.grading.workspace.Solution;
import dev.sanityeval.grading.workspace.WorkspaceReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Set;

/**
 * What differs between a task, which tests grade, and a case, which assertions do. It serves one
 * trial.
 */
interface TrialLifecycle extends AutoCloseable {
  /**
   * Fills a new workspace, and says what the agent is to do there.
   *
   * @param ignored folders that are no part of it
   */
  AgentRequest stage(Path workspace, Set<Path> ignored, PolicyEnforcer enforcer, Budget budget)
      throws IOException;

  default AgentResult agentResult(Agent agent, AgentRequest request, TrialLogs logs)
      throws IOException {
    return agent.agentResult(request, logs);
  }

  /** Takes what is to be graded, once nothing of the agent is running. */
  Solution collect(WorkspaceReader workspace, Set<Path> ignored) throws IOException;

  /** Puts its verdict in the findings. */
  void grade(Solution solution) throws IOException;

  @Override
  default void close() throws IOException {}
}
