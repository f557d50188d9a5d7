package dev.sanityeval.grading.tests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.grading.Verdict;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.errors.FailureKind;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GradingRetryTest {
  private static GradingRetry.Run run(String outcome) {
    return _ -> {
      if (!outcome.equals("runs")) {
        throw new EnvironmentException(FailureKind.valueOf(outcome), "It failed.");
      }
      ExitStatus exit = new ExitStatus(ExitStatus.Reason.EXITED, 0, Duration.ZERO);
      return new Verdict(1, "reference", List.of(), exit, null);
    };
  }

  @ParameterizedTest
  @CsvSource({
    "runs, ENGINE_FAILED, ENGINE_FAILED, pass",
    "SANDBOX_FAILED, runs, runs, pass",
    "HOST_OUT_OF_MEMORY, runs, HOST_OUT_OF_MEMORY, memory_limit",
    "RUNNER_MISSING, runs, RUNNER_MISSING, tests_missing",
    "REFERENCE_FAILED, runs, REFERENCE_FAILED, unscored reference_failed",
    "SANDBOX_FAILED, runs, UNSOUND_TASK, unscored unsound_task",
    "ENGINE_FAILED, ENGINE_FAILED, ENGINE_FAILED, unscored engine_failed"
  })
  void testsThatRunOnlyWithoutTheSolutionAreItsFailure(
      String first, String control, String again, String expected) throws IOException {
    String found;
    try {
      Verdict.FailureReason failure =
          GradingRetry.grade(run(first), run(again), run(control), OutputStream.nullOutputStream())
              .failure();
      found = failure == null ? "pass" : failure.kind().toString();
    } catch (EnvironmentException e) {
      found = "unscored " + e.kind();
    }

    assertThat(found).isEqualTo(expected);
  }
}
