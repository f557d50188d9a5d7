package dev.sanityeval.eval.trial;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.agent.AgentRequest;
import dev.sanityeval.domain.trial.TestStatus;
import dev.sanityeval.eval.store.TrialFolder;
import dev.sanityeval.grading.PreparedTask;
import dev.sanityeval.grading.Verdict;
import dev.sanityeval.grading.tests.GradingSandbox;
import dev.sanityeval.grading.tests.TestBaseline;
import dev.sanityeval.grading.tests.TestScope;
import dev.sanityeval.grading.tests.TestSuiteRunner;
import dev.sanityeval.grading.workspace.IntegrityViolation;
import dev.sanityeval.grading.workspace.Solution;
import dev.sanityeval.grading.workspace.WorkspaceReader;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.CappedLog;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.io.output.TeeOutputStream;

/**
 * Runs the public tests between attempts. They run as the final ones do, in a sandbox of their own,
 * but no hidden test is in it, so none can show in what the agent is told.
 */
record PublicTestFeedback(
    TestSuiteRunner grader,
    GradingSandbox gradingSandbox,
    TestBaseline baseline,
    TrialFolder folder,
    Set<Path> ignored,
    Path workspace)
    implements AgentRequest.Feedback {
  private static final int MAX_TESTS_NAMED = 20;
  private static final int LOG_BYTES_AT_EACH_END = 6_000;

  @Override
  public Optional<String> afterAttempt(int attempt) throws IOException {
    PreparedTask prepared = gradingSandbox.prepared();
    WorkspaceReader left = WorkspaceReader.leftByAgent(workspace);
    Solution solution =
        Solution.collect(left, prepared.content(), prepared.installed().toolchain(), ignored);
    if (!IntegrityViolation.find(left, prepared.content().protectedFiles()).isEmpty()) {
      return Optional.empty();
    }
    if (solution.refusal().isPresent()) {
      return solution.refusal();
    }
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    Verdict verdict;
    try (OutputStream excerpt =
            new CappedLog(printed, LOG_BYTES_AT_EACH_END, LOG_BYTES_AT_EACH_END);
        OutputStream log = folder.log("attempt-" + attempt + ".log")) {
      verdict =
          grader.grade(
              gradingSandbox,
              baseline,
              solution.files(),
              TestScope.PUBLIC,
              new TeeOutputStream(excerpt, log));
    } catch (EnvironmentException _) {
      // The final grading meets the same fault, and by then the attempt's spending is on record.
      return Optional.empty();
    }
    List<String> failed =
        verdict.tests().stream()
            .filter(test -> test.status() != TestStatus.PASSED)
            .map(test -> Wording.shorten(test.name(), 100))
            .toList();
    return Optional.ofNullable(verdict.failure())
        .map(failureReason ->
            "%s\nNot passed: %s\n\n%s"
                .formatted(
                    failureReason.message(),
                    Wording.list(failed, MAX_TESTS_NAMED),
                    printed.toString(UTF_8).replaceAll("[\\p{Cc}\\uFFFD&&[^\\n\\t]]", "")));
  }
}
