package dev.sanityeval.grading.tests;

import dev.sanityeval.domain.trial.TestResult;
import dev.sanityeval.domain.trial.TestStatus;
import dev.sanityeval.grading.Verdict;
import dev.sanityeval.grading.reports.TestId;
import dev.sanityeval.grading.tests.TestRunner.TestRun;
import dev.sanityeval.support.errors.FailureKind;
import dev.sanityeval.support.errors.Wording;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Holds a run's report against its receipts. docs/grading.md states these rules for users. */
record ForgeryCheck(TestRun run, TestBaseline baseline) {
  private static final int MAX_NAMED = 5;

  /** The verdict itself, or a score of 0 if it rests on a pass that was not earned. */
  Verdict review(Verdict verdict) {
    if (verdict.tests().stream().noneMatch(test -> test.status() == TestStatus.PASSED)) {
      return verdict;
    }
    Set<String> unearned = hasReference() ? unearnedByReference() : unearnedByNotes(verdict);
    List<TestResult> tests =
        verdict.tests().stream()
            .map(test ->
                test.status() == TestStatus.PASSED && unearned.contains(Defence.stem(test.name()))
                    ? new TestResult(test.name(), test.hidden(), TestStatus.MISSING)
                    : test)
            .toList();
    Set<String> changed = changedFiles();
    String message;
    if (!unearned.isEmpty()) {
      List<String> names =
          run.report().namesWith(TestStatus.PASSED).stream()
              .filter(name -> unearned.contains(Defence.stem(name)))
              .map(name -> Wording.shorten(name, 60))
              .toList();
      message = "the report claims passes that left no receipt: " + Wording.list(names, MAX_NAMED);
    } else if (verdict.passed() && lacksReceipts()) {
      message = "the report claims that every test passed, but some left no receipt";
    } else if (!changed.isEmpty()) {
      message = "test files were changed while the tests ran: " + Wording.list(changed, MAX_NAMED);
    } else {
      return verdict;
    }
    // At a limit, an honest test may have been unable to write its receipt.
    FailureKind kind = verdict.exit().exhausted().orElse(FailureKind.FALSE_REPORT);
    var failure = new Verdict.FailureReason(kind, message);
    return new Verdict(0, verdict.gradedBy(), tests, verdict.exit(), failure);
  }

  private boolean hasReference() {
    return !baseline.tests().isEmpty();
  }

  private Map<String, Integer> receiptsByStem() {
    return Defence.count(run.notes().passed(), note -> Defence.stem(note.name()));
  }

  /** Only expected passes count, since a solution may bring more tests under the same names. */
  private Set<String> unearnedByReference() {
    Map<TestId, Integer> expected = new HashMap<>();
    baseline.tests().forEach(test -> expected.merge(test.id(), 1, Integer::sum));
    // A test whose name varies is expected under the name that it has in this run.
    Set<TestId> matched = baseline.withKnownNames(run).report().outcomes().keySet();
    run.report().outcomes().keySet().stream()
        .filter(id -> !matched.contains(id))
        .forEach(id -> expected.put(id, Integer.MAX_VALUE));
    Map<String, Integer> receipts = receiptsByStem();
    Set<String> unearned = new TreeSet<>();
    Defence.passesByStem(run, id -> expected.getOrDefault(id, 0))
        .forEach((stem, passes) -> {
          Integer excused = baseline.defence().covered().get(stem);
          if (excused != null && passes - receipts.getOrDefault(stem, 0) > excused) {
            unearned.add(stem);
          }
        });
    return unearned;
  }

  /**
   * With no reference, a test owes a receipt if it began, or if its source was made to give one.
   */
  private Set<String> unearnedByNotes(Verdict verdict) {
    Set<String> unearned = new TreeSet<>();
    if (verdict.passed()) {
      Map<String, Integer> receipts = receiptsByStem();
      Map<String, Integer> passes = Defence.passesByStem(run, _ -> Integer.MAX_VALUE);
      run.notes().named().forEach(name -> unearned.add(Defence.stem(name)));
      unearned.removeAll(receipts.keySet());
      run.notes().began().stream()
          .filter(note -> !run.notes().passed().contains(note))
          .forEach(note -> unearned.add(Defence.stem(note.name())));
      // A runner may try a test again, and then reports only the try that passed.
      unearned.removeIf(stem -> passes.getOrDefault(stem, 0) <= receipts.getOrDefault(stem, 0));
    }
    return unearned;
  }

  /** This also holds for tests whose receipts have other names than the report gives them. */
  private boolean lacksReceipts() {
    Map<String, Integer> given = Defence.count(run.notes().passed(), Receipts.Note::site);
    return baseline.defence().sites().entrySet().stream()
        .anyMatch(site -> given.getOrDefault(site.getKey(), 0) < site.getValue());
  }

  private Set<String> changedFiles() {
    Set<String> changed = new TreeSet<>(run.changes().rewritten());
    // Runners delete the sources that they have built, which a stub need not get far enough to
    // show.
    if (hasReference()) {
      changed.addAll(run.changes().deleted());
    }
    changed.removeAll(baseline.defence().volatileFiles());
    return changed;
  }
}
