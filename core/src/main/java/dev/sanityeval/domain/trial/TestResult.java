package dev.sanityeval.domain.trial;

import java.util.BitSet;
import java.util.List;
import java.util.function.ToIntFunction;

/** One test, under the shortest name that tells it from the others. */
public record TestResult(String name, boolean hidden, TestStatus status) {
  /** As many tests as fit in the room, in their order. Those that did not pass get it first. */
  public static List<TestResult> within(
      List<TestResult> tests, long room, ToIntFunction<TestResult> size) {
    BitSet kept = new BitSet();
    long left = room;
    for (boolean passed : List.of(false, true)) {
      for (int i = 0; i < tests.size() && left >= 0; i++) {
        if ((tests.get(i).status() == TestStatus.PASSED) == passed) {
          left -= size.applyAsInt(tests.get(i));
          kept.set(i, left >= 0);
        }
      }
    }
    return kept.stream().mapToObj(tests::get).toList();
  }
}
