package dev.sanityeval.grading.tests;

import dev.sanityeval.domain.trial.TestStatus;
import dev.sanityeval.grading.reports.ReportStream;
import dev.sanityeval.grading.reports.TestId;
import dev.sanityeval.grading.reports.VaryingName;
import dev.sanityeval.grading.reports.VaryingNames;
import dev.sanityeval.grading.tests.TestRunner.TestRun;
import dev.sanityeval.support.io.Json;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What the reference and the untouched stub do on this machine.
 *
 * @param tests those that the reference passes; none for a task with no reference
 * @param skipped those that it skips, which are not expected
 * @param canaries their outcomes with the reference
 * @param stream where the reference prints its report
 * @param varying the tests whose names change between runs
 */
public record TestBaseline(
    int formatVersion,
    List<Expected> tests,
    List<String> skipped,
    List<CanaryOutcome> canaries,
    Defence defence,
    ReportStream stream,
    List<VaryingName> varying) {
  /** For a task with no reference. */
  static final TestBaseline NONE =
      new TestBaseline(
          Json.FORMAT_VERSION,
          List.of(),
          List.of(),
          List.of(),
          Defence.NONE,
          ReportStream.UNKNOWN,
          List.of());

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
        Json.FORMAT_VERSION,
        tests,
        skipped,
        reference.canaries(),
        Defence.NONE,
        reference.report().stream(),
        List.of());
  }

  TestBaseline withVarying(List<VaryingName> names) {
    return new TestBaseline(formatVersion, tests, skipped, canaries, defence, stream, names);
  }

  TestBaseline with(Defence learnt) {
    return new TestBaseline(formatVersion, tests, skipped, canaries, learnt, stream, varying);
  }

  Set<TestId> ids() {
    return tests.stream().map(Expected::id).collect(Collectors.toCollection(HashSet::new));
  }

  /** The run, with each test whose name varies under the name that it has here. */
  TestRun withKnownNames(TestRun run) {
    if (varying.isEmpty()) {
      return run;
    }
    Set<TestId> stable = ids();
    Set<String> stableSkips = new HashSet<>(skipped);
    for (VaryingName name : varying) {
      stable.remove(name.id());
      stableSkips.remove(name.id().name());
    }
    return run.with(
        VaryingNames.rename(
            run.report(), varying, id -> stable.contains(id) || stableSkips.contains(id.name())));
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
    List<Expected> publicTests = tests.stream().filter(t -> !t.hidden()).toList();
    Set<List<Object>> places =
        publicTests.stream()
            .map(test -> List.<Object>of(test.id(), test.occurrence()))
            .collect(Collectors.toSet());
    List<VaryingName> publicVarying =
        varying.stream()
            .filter(one -> one.skipped() || places.contains(List.of(one.id(), one.occurrence())))
            .toList();
    return new TestBaseline(
        formatVersion, publicTests, skipped, List.of(), Defence.NONE, stream, publicVarying);
  }
}
