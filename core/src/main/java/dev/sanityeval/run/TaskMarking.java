package dev.sanityeval.run;

import dev.sanityeval.agent.Assignment;
import dev.sanityeval.gateway.Budget;
import dev.sanityeval.grade.Baseline;
import dev.sanityeval.grade.Desk;
import dev.sanityeval.grade.ErrorLines;
import dev.sanityeval.grade.Exam;
import dev.sanityeval.grade.Grader;
import dev.sanityeval.grade.IntegrityReport;
import dev.sanityeval.grade.Scope;
import dev.sanityeval.grade.Solution;
import dev.sanityeval.grade.Verdict;
import dev.sanityeval.grade.Violation;
import dev.sanityeval.grade.Workspace;
import dev.sanityeval.policy.Warden;
import dev.sanityeval.storage.FileTree;
import dev.sanityeval.task.TaskContent;
import dev.sanityeval.trace.Redactor;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Grades a trial by its task's tests. */
final class TaskMarking implements Marking {
  private final Plan.Trial trial;
  private final Exam exam;
  private final Grader grader;
  private final Context context;
  private final TrialFolder folder;
  private final Findings findings;
  private final Baseline baseline;
  private final Desk desk;
  private @Nullable Desk practice;

  TaskMarking(
      Plan.Trial trial,
      Exam exam,
      Grader grader,
      Context context,
      TrialFolder folder,
      Findings findings)
      throws IOException {
    this.trial = trial;
    this.exam = exam;
    this.grader = grader;
    this.context = context;
    this.folder = folder;
    this.findings = findings;
    baseline = grader.baseline(exam);
    // Its sandbox starts while the agent works.
    desk = grader.desk(exam);
  }

  @Override
  public Assignment stage(Path workspace, Set<Path> ignored, Warden warden, Budget budget)
      throws IOException {
    TaskContent content = exam.content();
    RunConfig config = trial.run().config();
    exam.kit().files().with(content.visible()).replacing(shownHiddenTests()).writeTo(workspace);
    practice = config.maxAttempts() > 1 ? grader.desk(exam) : null;
    return new Assignment(
        content,
        exam.kit(),
        workspace,
        trial.timeout(),
        config.legacy(),
        config.maxAttempts(),
        practice == null
            ? _ -> Optional.empty()
            : new PublicExaminer(grader, practice, baseline, folder, ignored, workspace),
        warden,
        config.trialCaps(),
        budget,
        Optional.empty());
  }

  @Override
  public Solution collect(Workspace workspace, Set<Path> ignored) throws IOException {
    if (practice != null) {
      practice.close();
    }
    FileTree given = exam.content().protectedFiles().without(shownHiddenTests()::clashesWith);
    findings.violations = Violation.find(workspace, given);
    return Solution.collect(workspace, exam.content(), trial.toolchain(), ignored);
  }

  @Override
  public void grade(Solution solution) throws IOException {
    if (!findings.violations.isEmpty()) {
      Redactor redactor = trial.contestant().redactor();
      folder.write(
          "", IntegrityReport.files(trial.id(), context.now(), findings.violations, redactor));
      folder.note(
          TrialFolder.TEST_LOG, "no test was run: " + Violation.describe(findings.violations));
      return;
    }
    if (solution.refusal().isPresent()) {
      folder.note(TrialFolder.TEST_LOG, "no test was run: " + solution.refusal().get());
      return;
    }
    Verdict verdict;
    try (OutputStream log = folder.log(TrialFolder.TEST_LOG)) {
      verdict = grader.grade(desk, baseline, solution.files(), Scope.ALL, log);
    }
    findings.verdict = verdict;
    if (!verdict.passed()) {
      findings.errorLines = ErrorLines.find(folder.file(TrialFolder.TEST_LOG), trial.toolchain());
    }
  }

  @Override
  public void close() throws IOException {
    try (desk) {
      if (practice != null) {
        practice.close();
      }
    }
  }

  /** In a tree, they may take the place of protected files. */
  private FileTree shownHiddenTests() {
    return trial.run().config().legacy() ? exam.content().hiddenTests() : FileTree.EMPTY;
  }
}
