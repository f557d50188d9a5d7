package dev.sanityeval.grading.reward;

import dev.sanityeval.agent.Agent;
import dev.sanityeval.agent.AgentResult;
import dev.sanityeval.agent.StagedTask;
import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.grading.ErrorLines;
import dev.sanityeval.grading.Grade;
import dev.sanityeval.grading.GradingSession;
import dev.sanityeval.grading.HiddenTestLeakDetector;
import dev.sanityeval.grading.TrialContext;
import dev.sanityeval.grading.TrialFiles;
import dev.sanityeval.grading.Verdict;
import dev.sanityeval.grading.workspace.Solution;
import dev.sanityeval.grading.workspace.WorkspaceReader;
import dev.sanityeval.support.io.FileTree;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * One trial of a task with a reward. The agent's work stays in its container, so no file is
 * collected.
 */
record RewardSession(
    TaskContent content,
    RewardRunner runner,
    ContainerEnvironment environment,
    TrialContext trial,
    Duration testTimeout)
    implements GradingSession {

  /** There is one attempt, since no public test could give feedback for a second. */
  @Override
  public StagedTask stage() {
    String readme = content.readme().strip();
    long seconds = trial.timeout().toSeconds();
    return new StagedTask(
        environment,
        network ->
            "%s\n\nYou have %d seconds. %s The files that you leave are graded; no process of yours runs by then.\n"
                .formatted(readme, seconds, environment.isOnline() ? Agent.ONLINE_NOTE : network),
        content.task().grading().command(),
        1,
        log -> runner.solve(environment.container(), content.reference(), trial.timeout(), log),
        Optional.empty());
  }

  @Override
  public Solution collect(WorkspaceReader workspace) {
    return new Solution(FileTree.EMPTY, List.of(), Optional.empty());
  }

  @Override
  public String diff(FileTree stored) {
    return "";
  }

  @Override
  public Grade grade(Solution solution, AgentResult agent) throws IOException {
    try (OutputStream log = trial.files().log(TrialFiles.TEST_LOG)) {
      Verdict verdict = runner.grade(environment.container(), log);
      boolean untouched = verdict.score() == 0 && !environment.container().hasChanges();
      return new Grade(verdict, untouched, ErrorLines.NONE);
    }
  }

  @Override
  public HiddenTestLeakDetector leakDetector() {
    return new HiddenTestLeakDetector(
        content.hiddenTests(),
        () -> content.buildContext().with(FileTree.of(Map.of("README.md", content.statement()))));
  }

  @Override
  public void close() throws IOException {
    environment.container().close();
  }
}
