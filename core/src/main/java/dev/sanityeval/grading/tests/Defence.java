package dev.sanityeval.grading.tests;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.domain.trial.TestStatus;
import dev.sanityeval.grading.reports.TestId;
import dev.sanityeval.grading.tests.TestRunner.TestRun;
import dev.sanityeval.support.errors.Wording;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.ToIntFunction;

/**
 * A task's defence against forged reports: what is added to its tests, and what an honest run gives
 * in return.
 *
 * @param proven whether a run showed that the additions change nothing; false only where there is
 *     no reference and the stub runs no test
 * @param covered for each {@link #stem} that has receipts, how many of its tests pass with none
 * @param sites how many receipts each test body leaves when every test passes
 * @param volatileFiles test files that an honest run changes or deletes
 * @param coveredTests how many of the expected tests leave a receipt
 */
public record Defence(
    Additions additions,
    boolean proven,
    Map<String, Integer> covered,
    Map<String, Integer> sites,
    Set<String> volatileFiles,
    int coveredTests) {
  static final Defence NONE = new Defence(Additions.NONE, true, Map.of(), Map.of(), Set.of(), 0);

  private static final int MAX_STEM_LENGTH = 100;

  static Defence ofReference(Additions additions, TestRun run) {
    Map<String, Integer> receipts = count(run.notes().passed(), note -> stem(note.name()));
    Map<String, Integer> covered = new TreeMap<>();
    Map<String, Integer> passed = passesByStem(run, _ -> Integer.MAX_VALUE);
    int coveredTests = 0;
    for (var passes : passed.entrySet()) {
      int given = Math.min(passes.getValue(), receipts.getOrDefault(passes.getKey(), 0));
      if (given > 0) {
        covered.put(passes.getKey(), passes.getValue() - given);
        coveredTests += given;
      }
    }
    // The body of a "todo" test may run to its end, but a solution need not get it there.
    Set<String> optional = new HashSet<>();
    run.report().namesWith(TestStatus.SKIPPED).forEach(name -> optional.add(stem(name)));
    optional.removeAll(passed.keySet());
    List<Receipts.Note> owed =
        run.notes().passed().stream()
            .filter(note -> !optional.contains(stem(note.name())))
            .toList();
    Map<String, Integer> sites = count(owed, Receipts.Note::site);
    return new Defence(additions, true, covered, sites, changedIn(run), coveredTests);
  }

  /** A solution that passes must finish each test that the stub began. */
  static Defence ofStub(Additions additions, boolean proven, TestRun run) {
    Set<String> reported =
        run.report().outcomes().keySet().stream().map(id -> stem(id.name())).collect(toSet());
    List<Receipts.Note> began =
        run.notes().began().stream().filter(note -> reported.contains(stem(note.name()))).toList();
    Map<String, Integer> sites = count(began, Receipts.Note::site);
    sites.replaceAll((_, _) -> 1);
    return new Defence(additions, proven, Map.of(), sites, changedIn(run), 0);
  }

  private static Set<String> changedIn(TestRun run) {
    Set<String> paths = new TreeSet<>(run.changes().rewritten());
    paths.addAll(run.changes().deleted());
    return paths;
  }

  /**
   * The part of a test's name that a receipt and a report agree on: without the blocks around the
   * test, and without its parameters.
   */
  static String stem(String name) {
    String own = name.replaceFirst("(?s)^.*( > |::)", "").split("[(\\[#\\\\]", 2)[0];
    String plain = own.replaceAll("[\\s\\p{Cc}]", "");
    return plain.substring(0, Math.min(plain.length(), MAX_STEM_LENGTH));
  }

  static Map<String, Integer> count(
      Collection<Receipts.Note> notes, Function<Receipts.Note, String> by) {
    return notes.stream().collect(toMap(by, _ -> 1, Integer::sum, TreeMap::new));
  }

  /**
   * @param most how many of a test's passes count
   */
  static Map<String, Integer> passesByStem(TestRun run, ToIntFunction<TestId> most) {
    Map<String, Integer> passes = new TreeMap<>();
    for (TestId id : run.report().outcomes().keySet()) {
      int passed =
          Math.min(
              Collections.frequency(run.report().of(id), TestStatus.PASSED), most.applyAsInt(id));
      if (passed > 0) {
        passes.merge(stem(id.name()), passed, Integer::sum);
      }
    }
    return passes;
  }

  /** Whether a run failed in a way that unproven additions could cause: with no test failing. */
  boolean mayHaveBroken(TestRun run) {
    return !proven
        && run.exit().reason() == ExitStatus.Reason.EXITED
        && !run.exit().succeeded()
        && run.notes().passed().containsAll(run.notes().began());
  }

  /** For {@code task check}. */
  String describe(int tests, boolean canariesRun) {
    List<String> parts = new ArrayList<>();
    if (coveredTests > 0) {
      parts.add("receipts from %d of %d tests".formatted(coveredTests, tests));
    } else if (!sites.isEmpty()) {
      parts.add("receipts");
    }
    if (canariesRun) {
      parts.add("canaries");
    }
    String text = parts.isEmpty() ? "none" : String.join(", and ", parts);
    return additions.spared().isEmpty()
        ? text
        : text + "; nothing is added to " + Wording.list(new TreeSet<>(additions.spared()), 5);
  }
}
