package dev.sanityeval.grade;

import dev.sanityeval.sandbox.Exit;
import java.util.List;

/** One run of a task's tests. */
record TestRun(Exit exit, TestReport report, List<CanaryOutcome> canaries) {
  List<CanaryOutcome> passedCanaries() {
    return canaries.stream().filter(CanaryOutcome::passed).toList();
  }
}
