package dev.sanityeval.grading.tests;

import static java.util.stream.Collectors.joining;

import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.domain.trial.TestResult;
import dev.sanityeval.domain.trial.TestStatus;
import dev.sanityeval.domain.trial.TrialResult;
import dev.sanityeval.grading.Verdict;
import dev.sanityeval.grading.reports.TestId;
import dev.sanityeval.support.errors.FailureKind;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.FileTree;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Turns a test run into a verdict. docs/grading.md states these rules for users. */
final class TestScorer {
  private static final int MAX_NAMED = 5;

  private TestScorer() {}

  private record Row(TestId id, int occurrence, boolean hidden, boolean free, TestStatus status) {
    boolean passed() {
      return status == TestStatus.PASSED;
    }
  }

  /**
   * @param outdatedTests whether tests ran that a right solution may fail, and so spoil the exit
   *     code
   */
  static Verdict byReference(TestRun run, TestBaseline baseline, boolean outdatedTests) {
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
        forged = true;
        status = TestStatus.MISSING;
      }
      rows.add(new Row(test.id(), test.occurrence(), test.hidden(), test.free(), status));
    }
    boolean allPassed = rows.stream().allMatch(Row::passed);
    // Only a run that visibly broke off may keep its passes without having reached every canary.
    boolean claimsToBeWhole =
        allPassed || (run.exit().succeeded() && rows.stream().anyMatch(Row::passed));
    forged |= claimsToBeWhole && !run.passedCanaries().containsAll(baseline.requiredCanaries());
    List<TestResult> tests = results(rows);
    if (forged) {
      return new Verdict(0, TrialResult.BY_REFERENCE, tests, run.exit(), falseReport());
    }
    if (allPassed
        && (run.exit().succeeded()
            || (outdatedTests && run.exit().reason() == ExitStatus.Reason.EXITED))) {
      return new Verdict(1, TrialResult.BY_REFERENCE, tests, run.exit(), null);
    }
    // A bad ending after the last test counts as one more broken test, so a failure never scores 1.
    long earned = rows.stream().filter(row -> !row.free()).count();
    double score = allPassed ? earned / (earned + 1.0) : share(rows, false) * share(rows, true);
    return new Verdict(
        score, TrialResult.BY_REFERENCE, tests, run.exit(), failureReason(tests, run.exit()));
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
    return test.occurrence() < outcomes.size()
        ? outcomes.get(test.occurrence())
        : TestStatus.MISSING;
  }

  /** A test that the stub passes earns nothing, and enters the share only when it is broken. */
  private static double share(List<Row> rows, boolean hidden) {
    List<Row> counted =
        rows.stream()
            .filter(row -> row.hidden() == hidden && !(row.free() && row.passed()))
            .toList();
    return counted.isEmpty()
        ? 1
        : (double) counted.stream().filter(Row::passed).count() / counted.size();
  }

  static Verdict byReport(TestRun run, TaskContent content) {
    Set<String> hiddenWords = words(content.hiddenTests());
    hiddenWords.removeAll(words(content.tests()));
    List<Row> rows = new ArrayList<>();
    run.report()
        .outcomes()
        .forEach((id, outcomes) -> {
          // With no reference to run, a test is taken for hidden when only hidden files name it.
          boolean hidden =
              content.hiddenTests().has(id.suite())
                  || words(id.name()).anyMatch(hiddenWords::contains);
          for (int i = 0; i < outcomes.size(); i++) {
            rows.add(new Row(id, i, hidden, false, outcomes.get(i)));
          }
        });
    List<TestResult> tests = results(rows);
    Verdict.FailureReason failureReason = null;
    if (!run.exit().succeeded() || !rows.stream().allMatch(Row::passed)) {
      failureReason = failureReason(tests, run.exit());
    } else if (rows.isEmpty()) {
      failureReason = new Verdict.FailureReason(FailureKind.TESTS_MISSING, "no test ran");
    } else if (!run.report().isComplete()) {
      failureReason =
          new Verdict.FailureReason(
              FailureKind.TESTS_MISSING, "the test report stops short of its end");
    } else if (!canariesVouch(run)) {
      failureReason = falseReport();
    }
    return new Verdict(
        failureReason == null ? 1 : 0, TrialResult.BY_REPORT, tests, run.exit(), failureReason);
  }

  /** With no reference to say which files run, one must, and each that does must run to its end. */
  private static boolean canariesVouch(TestRun run) {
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

  private static Verdict.FailureReason falseReport() {
    return new Verdict.FailureReason(
        FailureKind.FALSE_REPORT,
        "the report claims passes, but a test planted under a random name never ran");
  }

  private static Verdict.FailureReason failureReason(List<TestResult> tests, ExitStatus exit) {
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
    name(tests, TestStatus.SKIPPED, "skipped").ifPresent(parts::add);
    name(tests, TestStatus.MISSING, "never ran").ifPresent(parts::add);
    boolean stopped = exit.reason() != ExitStatus.Reason.EXITED;
    if (stopped || parts.isEmpty()) {
      parts.addFirst("the test command " + exit.describe());
      kind =
          exit.reason() == ExitStatus.Reason.TIME_LIMIT
              ? FailureKind.TEST_TIMEOUT
              : FailureKind.TESTS_FAILED;
    }
    return new Verdict.FailureReason(exit.exhausted().orElse(kind), String.join("; ", parts));
  }

  private static Optional<String> name(List<TestResult> tests, TestStatus status, String verb) {
    List<String> names =
        tests.stream()
            .filter(t -> t.status() == status)
            .map(t -> Wording.shorten(t.name(), 60))
            .toList();
    return names.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "%s %s (%s)"
                .formatted(
                    Wording.count(names.size(), "test"), verb, Wording.list(names, MAX_NAMED)));
  }

  private static List<TestResult> results(List<Row> rows) {
    Map<String, Long> namesakes =
        rows.stream()
            .map(Row::id)
            .distinct()
            .collect(Collectors.groupingBy(TestId::name, Collectors.counting()));
    return rows.stream()
        .map(row -> {
          TestId id = row.id();
          String name =
              namesakes.getOrDefault(id.name(), 0L) == 1
                  ? id.name()
                  : Stream.of(id.suite(), id.group(), id.name())
                      .filter(part -> !part.isEmpty())
                      .collect(joining(" > "));
          String suffix = row.occurrence() == 0 ? "" : " #" + (row.occurrence() + 1);
          return new TestResult(name + suffix, row.hidden(), row.status());
        })
        // Runners report in the order of finishing, which differs from run to run.
        .sorted(Comparator.comparing(TestResult::hidden).thenComparing(TestResult::name))
        .toList();
  }
}
