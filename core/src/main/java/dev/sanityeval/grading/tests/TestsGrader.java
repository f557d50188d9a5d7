package dev.sanityeval.grading.tests;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.environment.toolchain.Toolchain;
import dev.sanityeval.environment.toolchain.TrialEnvironment;
import dev.sanityeval.grading.Grader;
import dev.sanityeval.grading.GradingServices;
import dev.sanityeval.grading.GradingSession;
import dev.sanityeval.grading.RecordedTrial;
import dev.sanityeval.grading.TaskCheckResult;
import dev.sanityeval.grading.TrialContext;
import dev.sanityeval.grading.Verdict;
import dev.sanityeval.grading.workspace.WorkspaceLayout;
import dev.sanityeval.support.io.CappedLog;
import dev.sanityeval.support.io.FileTree;
import java.io.ByteArrayOutputStream;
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
    services.host().notices().info("Regrading " + stored.name());
    TestSuite suite = TestSuite.prove(services, content, toolchain);
    Duration timeout = suite.task().timeout();
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    Verdict verdict;
    try (CappedLog log = CappedLog.excerpt(printed)) {
      verdict =
          suite.withTimeout(stored.timeoutWithin(timeout)).grade(solution, TestScope.ALL, log);
    }
    return new Regrade(
        stored.differencesFrom(verdict),
        stored.otherConditions(suite.task().installed(), timeout, services.limits()),
        printed.toString(UTF_8));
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
