package dev.sanityeval.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.agent.Assignment;
import dev.sanityeval.grade.Baseline;
import dev.sanityeval.grade.Desk;
import dev.sanityeval.grade.Exam;
import dev.sanityeval.grade.Grader;
import dev.sanityeval.grade.Scope;
import dev.sanityeval.grade.Solution;
import dev.sanityeval.grade.TestStatus;
import dev.sanityeval.grade.Verdict;
import dev.sanityeval.grade.Violation;
import dev.sanityeval.grade.Workspace;
import dev.sanityeval.problem.EnvironmentException;
import dev.sanityeval.problem.Wording;
import dev.sanityeval.trace.CappedLog;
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
record PublicExaminer(
    Grader grader,
    Desk desk,
    Baseline baseline,
    TrialFolder folder,
    Set<Path> ignored,
    Path workspace)
    implements Assignment.Examiner {
  private static final int MOST_TESTS_NAMED = 20;
  private static final int LOG_BYTES_AT_EACH_END = 6_000;

  @Override
  public Optional<String> examine(int attempt) throws IOException {
    Exam exam = desk.exam();
    Workspace left = Workspace.leftByAgent(workspace);
    Solution solution = Solution.collect(left, exam.content(), exam.kit().toolchain(), ignored);
    if (!Violation.find(left, exam.content().protectedFiles()).isEmpty()) {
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
              desk, baseline, solution.files(), Scope.PUBLIC, new TeeOutputStream(excerpt, log));
    } catch (EnvironmentException _) {
      // The final grading meets the same fault, and by then the attempt's spending is on record.
      return Optional.empty();
    }
    List<String> failed =
        verdict.tests().stream()
            .filter(test -> test.status() != TestStatus.PASSED)
            .map(test -> Wording.shorten(test.name(), 100))
            .toList();
    return Optional.ofNullable(verdict.shortfall())
        .map(shortfall ->
            "%s\nNot passed: %s\n\n%s"
                .formatted(
                    shortfall.message(),
                    Wording.list(failed, MOST_TESTS_NAMED),
                    printed.toString(UTF_8).replaceAll("[\\p{Cc}\\uFFFD&&[^\\n\\t]]", "")));
  }
}
