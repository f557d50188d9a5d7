package dev.sanityeval.grading;

import dev.sanityeval.domain.trial.NameShape;
import dev.sanityeval.domain.trial.TestResult;
import dev.sanityeval.support.errors.Wording;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Compares the tests of a stored trial with those of a new grading. */
final class TestDifferences {
  private static final String REDACTED = "[redacted]";

  private final List<String> differences = new ArrayList<>();
  private List<TestResult> recorded;
  private List<TestResult> now;

  private TestDifferences(List<TestResult> recorded, List<TestResult> now) {
    this.recorded = recorded;
    this.now = now;
  }

  /**
   * @param listsAll whether the stored list has every test of the trial
   */
  static List<String> between(List<TestResult> recorded, List<TestResult> now, boolean listsAll) {
    TestDifferences tests = new TestDifferences(recorded, now);
    tests.pairBy(test -> List.of(test.hidden(), test.name(), test.status()));
    // A name may hold a date or a random value, and so differ where the outcome does not.
    tests.pairBy(test -> List.of(test.hidden(), NameShape.of(test.name()).text(), test.status()));
    tests.pairBy(test -> List.of(test.hidden(), test.name()));
    for (TestResult test : tests.recorded) {
      if (!tests.pairRedacted(test)) {
        tests.add(test, Wording.nameOf(test.status()), "absent");
      }
    }
    if (listsAll) {
      tests.now.forEach(test -> tests.add(test, "absent", Wording.nameOf(test.status())));
    }
    return tests.differences;
  }

  /** Compares tests with equal keys, and leaves the others for the next step. */
  private void pairBy(Function<TestResult, List<Object>> key) {
    if (recorded.isEmpty()) {
      return;
    }
    Map<List<Object>, Deque<TestResult>> open = new LinkedHashMap<>();
    now.forEach(test -> open.computeIfAbsent(key.apply(test), _ -> new ArrayDeque<>(1)).add(test));
    List<TestResult> unpaired = new ArrayList<>();
    for (TestResult test : recorded) {
      Deque<TestResult> same = open.get(key.apply(test));
      if (same == null || same.isEmpty()) {
        unpaired.add(test);
      } else {
        compare(test, same.remove());
      }
    }
    recorded = unpaired;
    now = new ArrayList<>();
    open.values().forEach(now::addAll);
  }

  /** A secret may have been redacted from the journal's name. */
  private boolean pairRedacted(TestResult test) {
    String name = test.name();
    if (!name.contains(REDACTED)) {
      return false;
    }
    String start = name.substring(0, name.indexOf(REDACTED));
    String end = name.substring(name.lastIndexOf(REDACTED) + REDACTED.length());
    for (int i = 0; i < now.size(); i++) {
      TestResult other = now.get(i);
      if (other.hidden() == test.hidden()
          && other.name().startsWith(start)
          && other.name().endsWith(end)) {
        compare(test, now.remove(i));
        return true;
      }
    }
    return false;
  }

  private void compare(TestResult before, TestResult after) {
    if (before.status() != after.status()) {
      add(before, Wording.nameOf(before.status()), Wording.nameOf(after.status()));
    }
  }

  private void add(TestResult test, String before, String after) {
    differences.add(
        "%s %s was %s and is now %s"
            .formatted(
                test.hidden() ? "hidden test" : "test",
                Wording.shorten(test.name(), 60),
                before,
                after));
  }
}
