package dev.sanityeval.grading.tests;

import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.environment.toolchain.Toolchain;
import dev.sanityeval.environment.toolchain.TrialEnvironment;
import dev.sanityeval.grading.Captured;
import dev.sanityeval.grading.Grader;
import dev.sanityeval.grading.GradingServices;
import dev.sanityeval.grading.GradingSession;
import dev.sanityeval.grading.RecordedTrial;
import dev.sanityeval.grading.TaskCheckResult;
import dev.sanityeval.grading.TrialContext;
import dev.sanityeval.grading.Verdict;
import dev.sanityeval.grading.workspace.WorkspaceLayout;
import dev.sanityeval.support.io.FileTree;
import java.io.IOException;
import java.time.Duration;

/** Grades a task test by test: a pass needs every test that the task's reference passes. */
public record TestsGrader(TaskContent content, Toolchain toolchain) implements Grader.OfTask {
  @Override
  public TrialEnvironment prove(GradingServices services) throws IOException {
    return TestSuite.prove(services, content, toolchain).task().installed();
  }

  @Override
  public GradingSession open(GradingServices services, TrialContext trial) throws IOException {
    return new TestsSession(TestSuite.prove(services, content, toolchain), trial);
  }

  @Override
  public Regrade regrade(GradingServices services, RecordedTrial stored) throws IOException {
    FileTree solution = stored.solution(WorkspaceLayout.of(content, toolchain)::readStored);
    services.notices().info("Regrading " + stored.name());
    TestSuite suite = TestSuite.prove(services, content, toolchain);
    Duration timeout = suite.task().timeout();
    TestSuite timed = suite.withTimeout(stored.timeoutWithin(timeout));
    Captured<Verdict> run = Captured.of(log -> timed.grade(solution, TestScope.ALL, log));
    return new Regrade(
        stored.differencesFrom(run.value()),
        stored.otherConditions(suite.task().installed(), timeout, services.limits()),
        run.output());
  }

  @Override
  public FileTree protectedFiles() {
    return content.protectedFiles();
  }

  @Override
  public TaskCheckResult check(GradingServices services, int repeat) throws IOException {
    return new TaskValidator(TestSuite.prove(services, content, toolchain)).run(repeat);
  }
}
