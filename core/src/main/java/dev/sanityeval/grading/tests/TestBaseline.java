package dev.sanityeval.grading.tests;

import dev.sanityeval.domain.trial.TestStatus;
import dev.sanityeval.grading.reports.TestId;
import dev.sanityeval.grading.tests.TestRunner.TestRun;
import dev.sanityeval.support.io.Json;
import java.util.ArrayList;
import java.util.List;

/**
 * What the reference and the untouched stub do on this machine.
 *
 * @param tests those that the reference passes; none for a task with no reference
 * @param skipped those that it skips, which are not expected
 * @param canaries their outcomes with the reference
 */
public record TestBaseline(
    int formatVersion,
    List<Expected> tests,
    List<String> skipped,
    List<CanaryOutcome> canaries,
    Defence defence) {
  /**
   * @param occurrence which of the tests of this name it is, from 0
   * @param free whether the stub passes it already
   */
  public record Expected(TestId id, int occurrence, boolean hidden, boolean free) {}

  static TestBaseline from(TestRun reference, TestRun publicOnly, TestRun stub) {
    List<Expected> tests = new ArrayList<>();
    for (TestId id : reference.report().outcomes().keySet()) {
      for (int i = 0; i < reference.report().of(id).size(); i++) {
        if (passed(reference, id, i)) {
          tests.add(new Expected(id, i, !passed(publicOnly, id, i), passed(stub, id, i)));
        }
      }
    }
    List<String> skipped = reference.report().namesWith(TestStatus.SKIPPED);
    return new TestBaseline(
        Json.FORMAT_VERSION, tests, skipped, reference.canaries(), Defence.NONE);
  }

  TestBaseline with(Defence learnt) {
    return new TestBaseline(formatVersion, tests, skipped, canaries, learnt);
  }

  private static boolean passed(TestRun run, TestId id, int occurrence) {
    List<TestStatus> outcomes = run.report().of(id);
    return occurrence < outcomes.size() && outcomes.get(occurrence) == TestStatus.PASSED;
  }

  List<CanaryOutcome> requiredCanaries() {
    return canaries.stream().filter(CanaryOutcome::passed).toList();
  }

  /** The public tests decide no score, so nothing is added to them. */
  TestBaseline within(TestScope scope) {
    if (scope == TestScope.ALL) {
      return this;
    }
    return new TestBaseline(
        formatVersion,
        tests.stream().filter(t -> !t.hidden()).toList(),
        skipped,
        List.of(),
        Defence.NONE);
  }
}
