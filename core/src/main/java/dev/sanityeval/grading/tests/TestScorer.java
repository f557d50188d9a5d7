package dev.sanityeval.grading.tests;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.domain.trial.TestResult;
import dev.sanityeval.domain.trial.TestStatus;
import dev.sanityeval.domain.trial.TrialResult;
import dev.sanityeval.grading.Verdict;
import dev.sanityeval.grading.Verdict.FailureReason;
import dev.sanityeval.grading.reports.TestId;
import dev.sanityeval.grading.tests.TestRunner.TestRun;
import dev.sanityeval.support.errors.FailureKind;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.FileTree;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Turns a test run into a verdict. docs/grading.md states these rules for users. */
final class TestScorer {
  private static final int MAX_NAMED = 5;
  private static final FailureReason FALSE_REPORT =
      new FailureReason(
          FailureKind.FALSE_REPORT,
          "the report claims passes, but a test planted under a random name never ran");

  private TestScorer() {}

  private record Row(TestId id, int occurrence, boolean hidden, boolean free, TestStatus status) {
    boolean passed() {
      return status == TestStatus.PASSED;
    }
  }

  /**
   * @param ignoresExitCode whether tests ran that a right solution may fail
   */
  static Verdict byReference(TestRun run, TestBaseline baseline, boolean ignoresExitCode) {
    // A canary runs first in its process. Where none ran, that suite's report is not the runner's.
    Set<String> unproven = new HashSet<>();
    baseline.requiredCanaries().forEach(canary -> unproven.add(canary.suite()));
    run.passedCanaries().forEach(canary -> unproven.remove(canary.suite()));
    Map<TestId, Integer> lastOccurrence = new HashMap<>();
    baseline.tests().forEach(test -> lastOccurrence.merge(test.id(), test.occurrence(), Math::max));

    boolean forged = false;
    List<Row> rows = new ArrayList<>();
    for (TestBaseline.Expected test : baseline.tests()) {
      TestStatus status = status(run.report().of(test.id()), test, lastOccurrence);
      if (status == TestStatus.PASSED && unproven.contains(test.id().suite())) {
        // A pass that no canary confirms is counted as missing.
        forged = true;
        status = TestStatus.MISSING;
      }
      rows.add(new Row(test.id(), test.occurrence(), test.hidden(), test.free(), status));
    }
    boolean allPassed = rows.stream().allMatch(Row::passed);
    // Only a run that visibly stopped early may keep its passes without having reached every
    // canary.
    boolean claimsToBeComplete =
        allPassed || (run.exit().succeeded() && rows.stream().anyMatch(Row::passed));
    forged |= claimsToBeComplete && !run.passedCanaries().containsAll(baseline.requiredCanaries());
    List<TestResult> tests = results(rows);
    if (forged) {
      return new Verdict(0, TrialResult.BY_REFERENCE, tests, run.exit(), FALSE_REPORT);
    }
    if (allPassed
        && (run.exit().succeeded()
            || (ignoresExitCode && run.exit().reason() == ExitStatus.Reason.EXITED))) {
      return new Verdict(1, TrialResult.BY_REFERENCE, tests, run.exit(), null);
    }
    // A bad exit after the last test counts as one more broken test, so a failure never scores 1.
    long scorable = rows.stream().filter(row -> !row.free()).count();
    double score = allPassed ? scorable / (scorable + 1.0) : share(rows, false) * share(rows, true);
    return new Verdict(
        score, TrialResult.BY_REFERENCE, tests, run.exit(), failure(tests, run.exit()));
  }

  /**
   * A name reported more often than expected gets its worst outcome: an added pass hides nothing.
   */
  private static TestStatus status(
      List<TestStatus> outcomes, TestBaseline.Expected test, Map<TestId, Integer> lastOccurrence) {
    if (outcomes.size() > lastOccurrence.getOrDefault(test.id(), 0) + 1
        && outcomes.contains(TestStatus.FAILED)) {
      return TestStatus.FAILED;
    }
    // A test that the reference passes and this run never reported is counted as missing.
    return test.occurrence() < outcomes.size()
        ? outcomes.get(test.occurrence())
        : TestStatus.MISSING;
  }

  /** A test that the stub passes earns nothing, and enters the share only when it is broken. */
  private static double share(List<Row> rows, boolean hidden) {
    Stream<Row> counted =
        rows.stream().filter(row -> row.hidden() == hidden && !(row.free() && row.passed()));
    return counted.mapToInt(row -> row.passed() ? 1 : 0).average().orElse(1);
  }

  static Verdict byReport(TestRun run, PreparedTask task) {
    return byReport(run, task.content(), task.accepts(run.exit()));
  }

  static Verdict byReport(TestRun run, TaskContent content, boolean exitIsGood) {
    Set<String> hiddenWords = words(content.hiddenTests());
    hiddenWords.removeAll(words(content.tests()));
    List<Row> rows = new ArrayList<>();
    for (TestId id : run.report().outcomes().keySet()) {
      List<TestStatus> outcomes = run.report().of(id);
      // With no reference to run, a test is taken for hidden when only hidden files name it.
      boolean hidden =
          content.hiddenTests().has(id.suite()) || words(id.name()).anyMatch(hiddenWords::contains);
      for (int i = 0; i < outcomes.size(); i++) {
        rows.add(new Row(id, i, hidden, false, outcomes.get(i)));
      }
    }
    List<TestResult> tests = results(rows);
    FailureReason failure = null;
    if (!exitIsGood || !rows.stream().allMatch(Row::passed)) {
      failure = failure(tests, run.exit());
    } else if (rows.isEmpty()) {
      failure = new FailureReason(FailureKind.TESTS_MISSING, "no test ran");
    } else if (!run.report().isComplete()) {
      failure =
          new FailureReason(FailureKind.TESTS_MISSING, "the test report stops short of its end");
    } else if (!canariesConfirm(run)) {
      failure = FALSE_REPORT;
    }
    return new Verdict(failure == null ? 1 : 0, TrialResult.BY_REPORT, tests, run.exit(), failure);
  }

  /** With no reference to say which files run, one must, and each that does must run to its end. */
  private static boolean canariesConfirm(TestRun run) {
    Set<String> ran =
        run.passedCanaries().stream().map(CanaryOutcome::file).collect(Collectors.toSet());
    return run.canaries().stream()
        .allMatch(canary -> canary.passed() || (!ran.isEmpty() && !ran.contains(canary.file())));
  }

  private static Set<String> words(FileTree files) {
    return files.files().values().stream()
        .flatMap(file -> words(file.text()))
        .collect(Collectors.toCollection(HashSet::new));
  }

  private static Stream<String> words(String text) {
    return Pattern.compile("\\W+").splitAsStream(text);
  }

  private static FailureReason failure(List<TestResult> tests, ExitStatus exit) {
    List<String> parts = new ArrayList<>();
    for (boolean hidden : List.of(false, true)) {
      long failed =
          tests.stream()
              .filter(t -> t.hidden() == hidden && t.status() == TestStatus.FAILED)
              .count();
      if (failed > 0) {
        parts.add(Wording.count(failed, hidden ? "hidden test" : "public test") + " failed");
      }
    }
    FailureKind kind = parts.isEmpty() ? FailureKind.TESTS_MISSING : FailureKind.TESTS_FAILED;
    for (TestStatus status : List.of(TestStatus.SKIPPED, TestStatus.MISSING)) {
      List<String> names =
          tests.stream()
              .filter(t -> t.status() == status)
              .map(t -> Wording.shorten(t.name(), 60))
              .toList();
      if (!names.isEmpty()) {
        String verb = status == TestStatus.SKIPPED ? " skipped (" : " never ran (";
        parts.add(
            Wording.count(names.size(), "test") + verb + Wording.list(names, MAX_NAMED) + ")");
      }
    }
    boolean stopped = exit.reason() != ExitStatus.Reason.EXITED;
    if (stopped || parts.isEmpty()) {
      parts.addFirst("the test command " + exit.describe());
      boolean timedOut = exit.reason() == ExitStatus.Reason.TIME_LIMIT;
      kind = timedOut ? FailureKind.TEST_TIMEOUT : FailureKind.TESTS_FAILED;
    }
    return new FailureReason(exit.exhausted().orElse(kind), String.join("; ", parts));
  }

  private static List<TestResult> results(List<Row> rows) {
    Map<String, Long> sameName =
        rows.stream().map(Row::id).distinct().collect(groupingBy(TestId::name, counting()));
    List<TestResult> tests = new ArrayList<>();
    for (Row row : rows) {
      TestId id = row.id();
      Stream<String> parts =
          Stream.of(id.suite(), id.group(), id.name()).filter(p -> !p.isEmpty()).map(TestId::shown);
      String name =
          sameName.getOrDefault(id.name(), 0L) == 1
              ? TestId.shown(id.name())
              : parts.collect(joining(" > "));
      String suffix = row.occurrence() == 0 ? "" : " #" + (row.occurrence() + 1);
      tests.add(new TestResult(name + suffix, row.hidden(), row.status()));
    }
    // Runners report in the order of finishing, which differs from run to run.
    tests.sort(Comparator.comparing(TestResult::hidden).thenComparing(TestResult::name));
    return tests;
  }
}
