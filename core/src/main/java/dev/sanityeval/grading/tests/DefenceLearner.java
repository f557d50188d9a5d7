package dev.sanityeval.grading.tests;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import dev.sanityeval.domain.trial.TestStatus;
import dev.sanityeval.grading.Captured;
import dev.sanityeval.grading.tests.TestRunner.TestRun;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/**
 * Finds the strongest additions that leave a task's tests as they are. It runs one solution with
 * them and without them: the reference, or the stub if there is none.
 */
final class DefenceLearner {
  private static final int MAX_ROUNDS_OF_SPARING = 2;

  /** Runs all tests on the solution. */
  interface Runs {
    Captured<TestRun> with(Additions additions) throws IOException;
  }

  /** A defence, and the run that showed it. */
  record Learnt(Defence defence, TestRun run) {}

  private final PreparedTask task;
  private final Runs runs;
  private final Captured<TestRun> plain;
  private boolean namesChecked;
  private boolean namesVary;

  /**
   * @param plain the run with no additions
   */
  DefenceLearner(PreparedTask task, Captured<TestRun> plain, Runs runs) {
    this.task = task;
    this.plain = plain;
    this.runs = runs;
  }

  Learnt learn() throws IOException {
    Additions all = Additions.all(task);
    if (!task.content().hasReference() && plain.value().report().outcomes().isEmpty()) {
      return new Learnt(Defence.ofStub(all, !all.addsAnything(), plain.value()), plain.value());
    }
    Set<String> spared = new TreeSet<>();
    for (int round = 0; all.addsAnything() && round <= MAX_ROUNDS_OF_SPARING; round++) {
      Additions most = new Additions(all.canaries(), all.receipts(), Set.copyOf(spared));
      Captured<TestRun> run = runs.with(most);
      if (changesNothing(run)) {
        // With every file spared, one kind of addition may still be possible.
        if (spared.isEmpty() || showsAdditions(run.value())) {
          return learnt(most, run.value());
        }
        break;
      }
      if (!spared.addAll(blamedIn(run.output()))) {
        break;
      }
    }
    if (all.canaries() && all.receipts()) {
      for (boolean receipts : List.of(true, false)) {
        Additions one = new Additions(!receipts, receipts, Set.of());
        Captured<TestRun> run = runs.with(one);
        if (changesNothing(run)) {
          return learnt(one, run.value());
        }
      }
    }
    return learnt(Additions.NONE, plain.value());
  }

  private static boolean showsAdditions(TestRun run) {
    return !run.notes().began().isEmpty() || !run.passedCanaries().isEmpty();
  }

  private Learnt learnt(Additions additions, TestRun run) throws IOException {
    if (task.content().hasReference()) {
      return new Learnt(Defence.ofReference(additions, run), run);
    }
    if (additions.addsAnything() && !showsAdditions(run)) {
      // The tests could not be loaded with the stub.
      return new Learnt(Defence.ofStub(additions, false, run), run);
    }
    // No solution is held to an addition that this command never runs, as when it selects by name.
    Additions working =
        new Additions(
            !run.passedCanaries().isEmpty(), !run.notes().began().isEmpty(), additions.spared());
    if (!working.equals(additions)) {
      return learnt(working, runs.with(working).value());
    }
    return new Learnt(Defence.ofStub(additions, true, run), run);
  }

  private boolean changesNothing(Captured<TestRun> printed) throws IOException {
    TestRun run = printed.value();
    TestRun before = plain.value();
    // The outcomes of a stub do not show this, since its tests fail anyway.
    if (Receipts.failedIn(printed.output())
        || run.exit().reason() != before.exit().reason()
        || (run.exit().code() != before.exit().code() && !task.spec().ignoresExitCode())
        || !statuses(run).equals(statuses(before))) {
      return false;
    }
    if (run.report().outcomes().equals(before.report().outcomes())) {
      return true;
    }
    if (!namesChecked) {
      namesChecked = true;
      TestRun again = runs.with(Additions.NONE).value();
      namesVary = !again.report().outcomes().equals(before.report().outcomes());
    }
    return namesVary;
  }

  private static Map<TestStatus, Long> statuses(TestRun run) {
    return run.report().all().collect(groupingBy(status -> status, counting()));
  }

  /** The test files that the log names with a line number, more often than the plain run's does. */
  private List<String> blamedIn(String log) {
    return task.content().allTests().with(task.content().hiddenInline()).paths().stream()
        .filter(path -> mentions(path, log) > mentions(path, plain.output()))
        .toList();
  }

  private static long mentions(String path, String log) {
    String name = path.substring(path.lastIndexOf('/') + 1);
    return log.contains(name)
        ? Pattern.compile("(?<![\\w.-])" + Pattern.quote(name) + "[:(]\\[?\\d")
            .matcher(log)
            .results()
            .count()
        : 0;
  }
}
