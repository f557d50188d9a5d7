package dev.sanityeval.grading.reports;

import dev.sanityeval.domain.trial.TestStatus;
import dev.sanityeval.grading.reports.TapResult.Place;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The results and plans at one indentation of a TAP stream: its top, or the subtests of one test.
 *
 * <p>Code under test may print lines such as "ok", or text that runs into the runner's next line.
 * The plan and the numbers tell the runner's results from those.
 */
final class TapLevel {
  /**
   * @param plansBefore how many plans came before it, since numbers start again with each
   */
  private record Entry(TapResult result, int plansBefore, @Nullable TapLevel subtests) {}

  /** Forms of result, the most exact first. The runner's is the first that fits the plan. */
  private static final List<Predicate<TapResult>> FORMS =
      List.of(
          result -> result.isNumbered() && result.dashed(),
          result -> result.isNumbered() && !result.name().isEmpty(),
          TapResult::isNumbered,
          TapResult::dashed,
          result -> result.place() == Place.START && !result.name().isEmpty(),
          _ -> true);

  private final List<Entry> entries = new ArrayList<>();
  private @Nullable String heading;
  private int plans;
  private long planned;
  private long plannedAfterText = -1;

  /**
   * @param heading the name in its {@code # Subtest} comment, if it has one
   */
  TapLevel(@Nullable String heading) {
    this.heading = heading;
  }

  void add(TapResult result, @Nullable TapLevel subtests) {
    entries.add(new Entry(result, plans, subtests));
  }

  void plan(long count) {
    plans++;
    planned += count;
  }

  /** A plan at the end of other text, which counts only if there is no other. */
  void planAfterText(long count) {
    plannedAfterText = count;
  }

  void name(String name) {
    heading = name;
  }

  boolean isUnused() {
    return heading == null && plans == 0 && entries.isEmpty();
  }

  /** Gives subtests to the last result, if that opened a brace for them. */
  boolean closeBrace(TapLevel subtests) {
    if (entries.isEmpty() || !entries.getLast().result().name().endsWith("{")) {
      return false;
    }
    TapResult last = entries.removeLast().result();
    String name = last.name().substring(0, last.name().length() - 1).strip();
    add(new TapResult(last.status(), last.number(), name, last.dashed(), last.place()), subtests);
    return true;
  }

  /** Indented lines with neither a heading nor a plan are only what a test printed. */
  private boolean isSubtests() {
    return heading != null || plans > 0;
  }

  /** Reports these subtests of a test that never ended, which only their heading names. */
  void reportUnfinished(TestReport report, String group, List<TapLevel> deeper) {
    if (heading != null && !heading.isEmpty()) {
      String inner = join(group, heading);
      report(report, inner, false, false);
      if (!deeper.isEmpty()) {
        deeper.getFirst().reportUnfinished(report, inner, deeper.subList(1, deeper.size()));
      }
    }
  }

  /**
   * @param succeeded whether the command did
   * @param skipped whether a test around these was skipped, or is still to do
   * @return whether there are as many results as were planned
   */
  boolean report(TestReport report, String group, boolean succeeded, boolean skipped) {
    long expected = plans == 0 ? Math.max(0, plannedAfterText) : planned;
    List<Entry> results = runnersResults(expected, succeeded);
    long position = 0;
    for (Entry entry : results) {
      TapResult result = entry.result();
      position++;
      String name =
          result.name().isEmpty()
              ? "test " + (result.isNumbered() ? result.number() : position)
              : result.name();
      TestStatus status = skipped ? TestStatus.SKIPPED : result.status();
      TapLevel subtests = entry.subtests();
      if (subtests != null && subtests.isSubtests()) {
        subtests.report(report, join(group, name), succeeded, status == TestStatus.SKIPPED);
      }
      report.add("", group, name, status);
    }
    return results.size() == expected;
  }

  private List<Entry> runnersResults(long expected, boolean succeeded) {
    if (expected > 0) {
      // Runners turn what a test prints into comments, so those count last, and not after a
      // failure.
      for (boolean comments : succeeded ? List.of(false, true) : List.of(false)) {
        for (Predicate<TapResult> form : FORMS) {
          List<Entry> results =
              select(form.and(result -> comments || result.place() != Place.AFTER_COMMENT));
          if (results.size() == expected) {
            return results;
          }
        }
      }
    }
    return select(result ->
        result.place() == Place.START
            || (result.place() == Place.AFTER_TEXT && result.isNumbered()));
  }

  /**
   * A result after other text counts only if it has the next number, and no later one has that too.
   * On a line of its own, a numbered failure always counts, and so does a result with a dash, which
   * a script may have left out of its plan.
   */
  private List<Entry> select(Predicate<TapResult> form) {
    List<Entry> results = new ArrayList<>();
    Entry last = null;
    int lastIndex = 0;
    for (Entry entry : entries) {
      TapResult result = entry.result();
      boolean ownLine = result.place() == Place.START;
      boolean numberedFailure = result.isNumbered() && result.status() == TestStatus.FAILED;
      if (!form.test(result) && !(ownLine && (numberedFailure || result.dashed()))) {
        continue;
      }
      if (!result.isNumbered()) {
        results.add(entry);
        continue;
      }
      long before = last == null ? 0 : last.result().number();
      boolean samePlan = last != null && last.plansBefore() == entry.plansBefore();
      if (last != null
          && samePlan
          && last.result().place() != Place.START
          && before == result.number()) {
        results.set(lastIndex, entry);
        last = entry;
      } else if (ownLine || result.number() == before + 1 || (!samePlan && result.number() == 1)) {
        lastIndex = results.size();
        results.add(entry);
        last = entry;
      }
    }
    return results;
  }

  private static String join(String group, String name) {
    return group.isEmpty() ? name : group + " > " + name;
  }
}
