package dev.sanityeval.results.compare;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.sanityeval.domain.trial.CaseMode;
import dev.sanityeval.domain.trial.CaseResult;
import dev.sanityeval.results.compare.AgentResults.Outcome;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.Json;
import dev.sanityeval.support.statistics.PairedTest;
import dev.sanityeval.support.statistics.TaskTally;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * comparison.json, and the output of {@code compare --json}. docs/comparing.md describes each
 * field.
 */
public record Comparison(
    int formatVersion, List<Scorecard> runs, List<Pair> pairs, List<String> warnings) {
  public static final String FILE = "comparison.json";

  /**
   * Two agents on the tasks that both have a score for. With none, the figures are null.
   *
   * @param difference b less a, in points
   * @param pValue corrected for the number of pairs
   */
  public record Pair(
      String a,
      String b,
      int sharedTasks,
      @Nullable Double difference,
      @Nullable List<Double> interval,
      @JsonProperty("p_value") @Nullable Double pValue,
      @JsonProperty("uncorrected_p_value") @Nullable Double uncorrectedPValue,
      boolean significant,
      String verdict,
      List<Split> differingTasks,
      @Nullable List<Disagreement> disagreements) {}

  /**
   * A case that passes in one mode and fails in the other.
   *
   * @param kind with the error and the hint, that of the failure
   */
  public record Disagreement(
      String id, CaseMode failsIn, String kind, String error, @Nullable String hint) {
    /** Null unless one of the two ran cases in mock mode and the other live. */
    static @Nullable List<Disagreement> between(
        AgentResults a, AgentResults b, List<Split> splits) {
      if (Stream.of(a, b).flatMap(one -> one.mode().stream()).distinct().count() < 2) {
        return null;
      }
      List<Disagreement> found = new ArrayList<>();
      for (Split split : splits) {
        AgentResults worse = split.a().rate() < split.b().rate() ? a : b;
        worse.outcomes().stream()
            .filter(one -> one.task().equals(split.task()) && one.scored() && !one.passed())
            .findFirst()
            .ifPresent(failed -> found.add(of(failed, worse.mode().orElseThrow())));
      }
      return found;
    }

    private static Disagreement of(Outcome failed, CaseMode mode) {
      String kind = failed.failure().map(AgentResults.Failure::kind).orElse("");
      String hint = failed.caseResult().map(CaseResult::hint).orElse(null);
      return new Disagreement(failed.task(), mode, kind, failed.error(), hint);
    }
  }

  /** A task on which the two have different pass rates. */
  public record Split(String task, TaskTally a, TaskTally b) {}

  private record Match(
      AgentResults first, AgentResults second, List<Split> tasks, Optional<PairedTest> test) {
    static Match of(AgentResults first, AgentResults second) {
      Map<String, TaskTally> others = second.tallies(_ -> true);
      List<Split> tasks = new ArrayList<>();
      for (Map.Entry<String, TaskTally> own : first.tallies(_ -> true).entrySet()) {
        TaskTally other = others.get(own.getKey());
        if (other != null) {
          tasks.add(new Split(own.getKey(), own.getValue(), other));
        }
      }
      List<TaskTally> a = tasks.stream().map(Split::a).toList();
      List<TaskTally> b = tasks.stream().map(Split::b).toList();
      PairedTest test = tasks.isEmpty() ? null : PairedTest.of(a, b);
      return new Match(first, second, tasks, Optional.ofNullable(test));
    }

    String a() {
      return first.label();
    }

    String b() {
      return second.label();
    }
  }

  public static Comparison of(List<AgentResults> agents) {

    List<Match> matches = new ArrayList<>();
    for (int a = 0; a < agents.size(); a++) {
      for (int b = a + 1; b < agents.size(); b++) {
        matches.add(Match.of(agents.get(a), agents.get(b)));
      }
    }
    double[] corrected =
        PairedTest.corrected(
            matches.stream()
                .flatMap(match -> match.test().stream())
                .mapToDouble(PairedTest::pValue)
                .toArray());
    List<Pair> pairs = new ArrayList<>();
    int tested = 0;
    for (Match match : matches) {
      pairs.add(
          match.test().isPresent()
              ? pair(match, match.test().get(), corrected[tested++], corrected.length)
              : incomparable(match.a(), match.b()));
    }
    List<Scorecard> runs = agents.stream().map(Scorecard::of).toList();
    return new Comparison(Json.FORMAT_VERSION, runs, pairs, SetupDifferences.among(agents));
  }

  private static Pair incomparable(String a, String b) {
    String verdict = a + " and " + b + " share no scored task, so they cannot be compared.";
    return new Pair(a, b, 0, null, null, null, null, false, verdict, List.of(), null);
  }

  private static Pair pair(Match match, PairedTest test, double pValue, int pairs) {
    List<Split> splits =
        match.tasks().stream().filter(task -> task.a().rate() != task.b().rate()).toList();
    List<Disagreement> disagreements = Disagreement.between(match.first(), match.second(), splits);
    String cases = Wording.count(match.tasks().size(), "case");
    String verdict =
        disagreements == null
            ? verdict(match, test, pValue, pairs)
            : "%s and %s disagree on %d of the %s that both scored."
                .formatted(match.a(), match.b(), splits.size(), cases);
    return new Pair(
        match.a(),
        match.b(),
        match.tasks().size(),
        test.difference(),
        test.interval(),
        pValue,
        test.pValue(),
        PairedTest.isSignificant(pValue),
        verdict,
        splits,
        disagreements);
  }

  private static String verdict(Match match, PairedTest test, double pValue, int pairs) {
    String tasks = Wording.count(match.tasks().size(), "task");
    // The interval is given from the side of the one that is ahead.
    double sign = test.difference() < 0 ? -1 : 1;
    List<Long> ends = test.interval().stream().map(end -> Math.round(sign * end)).sorted().toList();
    boolean significant = PairedTest.isSignificant(pValue);
    // The interval is for this pair alone, and rougher than the test, so the two can disagree.
    boolean agrees = significant == (ends.getFirst() > 0);
    String interval =
        String.format(Locale.ROOT, "95%% interval %+d to %+d; ", ends.getFirst(), ends.getLast());
    String p = pValue < 0.001 ? "< 0.001" : String.format(Locale.ROOT, "= %.3f", pValue);
    String corrected = pairs > 1 ? ", corrected for " + pairs + " pairs" : "";
    String figures = " (%sp %s%s).".formatted(agrees ? interval : "", p, corrected);
    if (!significant && !PairedTest.isSignificant(pairs * Math.pow(2, 1 - match.tasks().size()))) {
      figures += " That is too few tasks for even the widest gap to count.";
    }
    if (test.difference() == 0) {
      return "%s and %s are level; with %s that does not show them to be equal%s"
          .formatted(match.a(), match.b(), tasks, figures);
    }
    long points = Math.round(sign * test.difference());
    String ahead = sign > 0 ? match.b() : match.a();
    String behind = sign > 0 ? match.a() : match.b();
    String gap = points == 0 ? "less than a point" : Wording.count(points, "point");
    String meaning = significant ? "that is unlikely to be chance" : "this may be noise";
    return "%s is ahead of %s by %s; with %s %s%s"
        .formatted(ahead, behind, gap, tasks, meaning, figures);
  }
}
