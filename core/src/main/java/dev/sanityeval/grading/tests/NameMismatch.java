package dev.sanityeval.grading.tests;

import dev.sanityeval.domain.trial.TestStatus;
import dev.sanityeval.grading.reports.TestId;
import dev.sanityeval.grading.reports.TestReport;
import dev.sanityeval.grading.reports.VaryingNames;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * How the names in a report differ from the expected ones.
 *
 * @param notRun expected, and skipped or not reported
 * @param unknown reported, and not a test of the reference
 */
record NameMismatch(List<TestId> notRun, List<TestId> unknown) {
  /**
   * @param report with its varying names matched already
   */
  static NameMismatch of(TestBaseline baseline, TestReport report) {
    List<TestId> notRun = new ArrayList<>();
    for (TestBaseline.Expected test : baseline.tests()) {
      List<TestStatus> outcomes = report.of(test.id());
      if (test.occurrence() >= outcomes.size()
          || outcomes.get(test.occurrence()) == TestStatus.SKIPPED) {
        notRun.add(test.id());
      }
    }
    Set<TestId> expected = baseline.ids();
    Set<String> skipped = new HashSet<>(baseline.skipped());
    return new NameMismatch(
        notRun,
        report.outcomes().keySet().stream()
            .filter(id -> !expected.contains(id) && !skipped.contains(id.name()))
            .toList());
  }

  /** Whether the tests that did not run may be the unknown ones under other names. */
  boolean looksRenamed() {
    return !notRun.isEmpty()
        && (notRun.size() == unknown.size() || VaryingNames.anyAlike(notRun, unknown));
  }
}
