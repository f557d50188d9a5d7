package dev.sanityeval.eval.trial;

import dev.sanityeval.agent.AgentRequest;
import dev.sanityeval.domain.run.RunConfig;
import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.eval.plan.Plan;
import dev.sanityeval.eval.store.TrialFolder;
import dev.sanityeval.gateway.policy.PolicyEnforcer;
import dev.sanityeval.gateway.server.Budget;
import dev.sanityeval.grading.ErrorLines;
import dev.sanityeval.grading.PreparedTask;
import dev.sanityeval.grading.Verdict;
import dev.sanityeval.grading.tests.GradingSandbox;
import dev.sanityeval.grading.tests.TestBaseline;
import dev.sanityeval.grading.tests.TestScope;
import dev.sanityeval.grading.tests.TestSuiteRunner;
import dev.sanityeval.grading.workspace.IntegrityReport;
import dev.sanityeval.grading.workspace.IntegrityViolation;
import dev.sanityeval.grading.workspace.Solution;
import dev.sanityeval.grading.workspace.WorkspaceReader;
import dev.sanityeval.support.io.FileTree;
import dev.sanityeval.support.io.Redactor;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Grades a trial by its task's tests. */
final class TestsLifecycle implements TrialLifecycle {
  private final Plan.Trial trial;
  private final PreparedTask prepared;
  private final TestSuiteRunner grader;
  private final CommandContext context;
  private final TrialFolder folder;
  private final TrialState state;
  private final TestBaseline baseline;
  private final GradingSandbox gradingSandbox;
  private @Nullable GradingSandbox practice;

  TestsLifecycle(
      Plan.Trial trial,
      PreparedTask prepared,
      TestSuiteRunner grader,
      CommandContext context,
      TrialFolder folder,
      TrialState state)
      throws IOException {
    this.trial = trial;
    this.prepared = prepared;
    this.grader = grader;
    this.context = context;
    this.folder = folder;
    this.state = state;
    baseline = grader.baseline(prepared);
    // Its sandbox starts while the agent works.
    gradingSandbox = grader.gradingSandbox(prepared);
  }

  @Override
  public AgentRequest stage(
      Path workspace, Set<Path> ignored, PolicyEnforcer enforcer, Budget budget)
      throws IOException {
    TaskContent content = prepared.content();
    RunConfig config = trial.run().config();
    prepared
        .installed()
        .files()
        .with(content.visible())
        .replacing(shownHiddenTests())
        .writeTo(workspace);
    practice = config.trial().attempts() > 1 ? grader.gradingSandbox(prepared) : null;
    return new AgentRequest(
        content,
        prepared.installed(),
        workspace,
        trial.timeout(),
        config.trial().legacy(),
        config.trial().attempts(),
        practice == null
            ? _ -> Optional.empty()
            : new PublicTestFeedback(grader, practice, baseline, folder, ignored, workspace),
        enforcer,
        config.trial().caps(),
        budget,
        Optional.empty());
  }

  @Override
  public Solution collect(WorkspaceReader workspace, Set<Path> ignored) throws IOException {
    if (practice != null) {
      practice.close();
    }
    FileTree given = prepared.content().protectedFiles().without(shownHiddenTests()::clashesWith);
    state.violations = IntegrityViolation.find(workspace, given);
    return Solution.collect(workspace, prepared.content(), trial.toolchain(), ignored);
  }

  @Override
  public void grade(Solution solution) throws IOException {
    if (!state.violations.isEmpty()) {
      Redactor redactor = trial.resolvedAgent().redactor();
      folder.write(
          "", IntegrityReport.files(trial.id(), context.now(), state.violations, redactor));
      folder.note(
          TrialFolder.TEST_LOG,
          "no test was run: " + IntegrityViolation.describe(state.violations));
      return;
    }
    if (solution.refusal().isPresent()) {
      folder.note(TrialFolder.TEST_LOG, "no test was run: " + solution.refusal().get());
      return;
    }
    Verdict verdict;
    try (OutputStream log = folder.log(TrialFolder.TEST_LOG)) {
      verdict = grader.grade(gradingSandbox, baseline, solution.files(), TestScope.ALL, log);
    }
    state.verdict = verdict;
    if (!verdict.passed()) {
      state.errorLines = ErrorLines.find(folder.file(TrialFolder.TEST_LOG), trial.toolchain());
    }
  }

  @Override
  public void close() throws IOException {
    try (gradingSandbox) {
      if (practice != null) {
        practice.close();
      }
    }
  }

  /** In a tree, they may take the place of protected files. */
  private FileTree shownHiddenTests() {
    return trial.run().config().trial().legacy()
        ? prepared.content().hiddenTests()
        : FileTree.EMPTY;
  }
}
