package dev.sanityeval.eval.trial;

import dev.sanityeval.agent.Agent;
import dev.sanityeval.agent.AgentRequest;
import dev.sanityeval.agent.AgentResult;
import dev.sanityeval.environment.sandbox.MutableContainer;
import dev.sanityeval.eval.plan.Plan;
import dev.sanityeval.eval.store.TrialFolder;
import dev.sanityeval.gateway.policy.PolicyEnforcer;
import dev.sanityeval.gateway.server.Budget;
import dev.sanityeval.gateway.trace.TrialLogs;
import dev.sanityeval.grading.PreparedTask;
import dev.sanityeval.grading.reward.RewardRunner;
import dev.sanityeval.grading.workspace.Solution;
import dev.sanityeval.grading.workspace.WorkspaceReader;
import dev.sanityeval.support.io.FileTree;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Grades a trial by the reward that its task's tests leave. The agent works on a whole machine. */
final class RewardLifecycle implements TrialLifecycle {
  private final Plan.Trial trial;
  private final PreparedTask prepared;
  private final RewardRunner grader;
  private final TrialFolder folder;
  private final TrialState state;
  private final MutableContainer mutableContainer;

  RewardLifecycle(
      Plan.Trial trial,
      PreparedTask prepared,
      RewardRunner grader,
      TrialFolder folder,
      TrialState state) {
    this.trial = trial;
    this.prepared = prepared;
    this.grader = grader;
    this.folder = folder;
    this.state = state;
    mutableContainer = grader.mutableContainer();
    state.machine = mutableContainer.config();
    state.variablesInside = !grader.secrets().isEmpty();
    trial.resolvedAgent().redactor().learn(grader.secrets());
  }

  /** With no public tests, nothing could be told to a second attempt. */
  @Override
  public AgentRequest stage(
      Path workspace, Set<Path> ignored, PolicyEnforcer enforcer, Budget budget) {
    return new AgentRequest(
        prepared.content(),
        prepared.installed().on(mutableContainer),
        workspace,
        trial.timeout(),
        false,
        1,
        _ -> Optional.empty(),
        enforcer,
        trial.run().config().trial().caps(),
        budget,
        Optional.empty());
  }

  @Override
  public AgentResult agentResult(Agent agent, AgentRequest request, TrialLogs logs)
      throws IOException {
    if (!agent.equals(Agent.REFERENCE)) {
      return agent.agentResult(request, logs);
    }
    try (OutputStream log = logs.log(TrialLogs.AGENT_LOG)) {
      return AgentResult.of(
          grader.solve(mutableContainer, prepared.content().reference(), trial.timeout(), log));
    }
  }

  @Override
  public Solution collect(WorkspaceReader workspace, Set<Path> ignored) {
    return new Solution(FileTree.EMPTY, List.of(), Optional.empty());
  }

  @Override
  public void grade(Solution solution) throws IOException {
    try (OutputStream log = folder.log(TrialFolder.TEST_LOG)) {
      state.verdict = grader.grade(mutableContainer, log);
    }
  }

  @Override
  public void close() throws IOException {
    mutableContainer.close();
  }
}
