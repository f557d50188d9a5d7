package dev.sanityeval.results.compare;

import dev.sanityeval.results.compare.Comparison.Ratio;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.statistics.PairedTest;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A pair's verdict, as one paragraph. */
record VerdictText(Match match) {
  String of(
      double pValue,
      int pairs,
      @Nullable Ratio cost,
      @Nullable Ratio time,
      @Nullable Ratio metric) {
    List<String> sentences = new ArrayList<>();
    if (metric != null) {
      sentences.add(
          describe(metric, "the metric", "%s's metric is %s higher", "%s's metric is %s lower"));
    }
    sentences.add(passes(match.passes().orElseThrow(), pValue, pairs));
    if (!PairedTest.isSignificant(pValue)) {
      match
          .detectableGap(pairs)
          .ifPresent(gap ->
              sentences.add(
                  "A gap under %s would often not show.".formatted(Wording.amount(gap, "point"))));
    }
    if (cost != null) {
      sentences.add(describe(cost, "cost", "%s costs %s more", "%s costs %s less"));
    } else if (Stream.of(match.first(), match.second())
        .anyMatch(agent -> agent.usage().totalTokens() > 0)) {
      sentences.add("Not every cost is known, so costs are not compared.");
    }
    if (time != null) {
      sentences.add(describe(time, "time", "%s takes %s more time", "%s takes %s less time"));
    }
    return String.join(" ", sentences);
  }

  private String describe(Ratio found, String what, String more, String less) {
    Double ratio = found.ratio();
    if (ratio == null) {
      return "%s has a metric of 0, and %s has not%s."
          .formatted(match.a(), match.b(), found.significant() ? "" : ", which may be noise");
    }
    List<Double> ends = found.interval();
    String interval =
        ends == null
            ? ""
            : String.format(
                Locale.ROOT, "; 95%% interval %.2f to %.2f", ends.getFirst(), ends.getLast());
    String figures = String.format(Locale.ROOT, " (ratio %.2f%s).", ratio, interval);
    long percent = Math.round(100 * Math.abs(ratio - 1));
    return (found.significant()
            ? (ratio > 1 ? more : less)
                .formatted(match.b(), percent == 0 ? "under 1%" : percent + "%")
            : "No difference in " + what + " was found")
        + figures;
  }

  private String passes(PairedTest test, double pValue, int pairs) {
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
