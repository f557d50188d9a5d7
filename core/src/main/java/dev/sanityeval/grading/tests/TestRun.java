package dev.sanityeval.grading.tests;

import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.grading.reports.TestReport;
import java.util.List;

/** One run of a task's tests. */
record TestRun(ExitStatus exit, TestReport report, List<CanaryOutcome> canaries) {
  List<CanaryOutcome> passedCanaries() {
    return canaries.stream().filter(CanaryOutcome::passed).toList();
  }
}
