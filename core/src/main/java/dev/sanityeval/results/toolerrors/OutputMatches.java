package dev.sanityeval.results.toolerrors;

import java.util.Locale;
import java.util.Optional;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The lines of one call's output that match a rule, and the match that decides. */
final class OutputMatches {
  private static final int MAX_LINE_LENGTH = 2_000;
  private static final Pattern CARETS = Pattern.compile("[ \\t~]*+\\^[~^ ]*+");

  /**
   * @param order the rule's place among all
   */
  record Match(int order, TriageRule rule, String line) {}

  private final TriageRules rules;
  private final LoggedCall call;
  private final LoggedResult result;
  private final String output;

  /** By where a line starts, the rules that may fit it. */
  private final SortedMap<Integer, SortedSet<Integer>> candidates = new TreeMap<>();

  private @Nullable String lowerOutput;

  OutputMatches(TriageRules rules, LoggedCall call, LoggedResult result, String output) {
    this.rules = rules;
    this.call = call;
    this.result = result;
    this.output = output;
    String command = call.target().toLowerCase(Locale.ROOT);
    int start = 0;
    int end = -1;
    for (PhraseIndex.Hit<Integer> hit : rules.phrasesIn(output)) {
      while (end < hit.at()) {
        start = end + 1;
        end = endOfLine(start);
      }
      // A command that spells out an error is printing it, or searching for it.
      if (hit.at() - start < MAX_LINE_LENGTH
          && (rules.isUserRule(hit.owner())
              || !command.contains(hit.phrase().toLowerCase(Locale.ROOT)))) {
        candidates.computeIfAbsent(start, _ -> new TreeSet<>()).add(hit.owner());
      }
    }
    for (int order = 0; rules.isUserRule(order); order++) {
      if (rules.all().get(order).text().isEmpty() && rules.all().get(order).readsLines()) {
        for (int at = 0; at < output.length(); at = endOfLine(at) + 1) {
          candidates.computeIfAbsent(at, _ -> new TreeSet<>()).add(order);
        }
      }
    }
  }

  private int endOfLine(int start) {
    int end = output.indexOf('\n', start);
    return end < 0 ? output.length() : end;
  }

  /**
   * The last line that a rule fits gives the layer, since a program goes on after an error that it
   * can live with. Of that layer's rules the earliest names the cause, and a user's rule wins from
   * any line. Weak rules count only where no other fits.
   *
   * @param counts whether a line may be evidence
   */
  Optional<Match> best(Predicate<String> counts) {
    return best(counts, rule -> !rule.weak()).or(() -> best(counts, TriageRule::weak));
  }

  /** As {@link #best}, where a weak rule's line hides all that came before it. */
  Optional<Match> last(Predicate<String> counts) {
    return best(counts, _ -> true);
  }

  private Optional<Match> best(Predicate<String> counts, Predicate<TriageRule> wanted) {
    Match best = null;
    for (var candidate : candidates.reversed().entrySet()) {
      Match bestSoFar = best;
      IntPredicate better =
          order -> wanted.test(rules.all().get(order)) && improves(order, bestSoFar);
      if (candidate.getValue().stream().anyMatch(better::test)) {
        int start = candidate.getKey();
        String line =
            output
                .substring(start, Math.min(endOfLine(start), start + MAX_LINE_LENGTH))
                .stripTrailing();
        Match match =
            counts.test(line) && !isUnderlined(start)
                ? firstMatch(line, candidate.getValue())
                : null;
        best = match != null && better.test(match.order()) ? match : best;
      }
    }
    return Optional.ofNullable(best);
  }

  /** Compilers and tracebacks put carets under the source that they quote. */
  private boolean isUnderlined(int start) {
    int next = Math.min(endOfLine(start) + 1, output.length());
    return CARETS.matcher(output).region(next, endOfLine(next)).matches();
  }

  private boolean improves(int order, @Nullable Match best) {
    // Of an environment's error, the first line says what happened, and the rest give advice.
    return best == null
        || (order == best.order() && best.rule().layer().isEnvironment())
        || (order < best.order()
            && (rules.isUserRule(order) || rules.all().get(order).layer() == best.rule().layer()));
  }

  /** A line belongs to the first rule that fits it. */
  private @Nullable Match firstMatch(String line, SortedSet<Integer> orders) {
    for (int order : orders) {
      TriageRule rule = rules.all().get(order);
      if (rule.fitsLine(line) && fitsWhole(rule)) {
        return rules.isUserRule(order) || !rules.isNoise(line)
            ? new Match(order, rule, line)
            : null;
      }
    }
    return null;
  }

  boolean fitsWhole(TriageRule rule) {
    if (!rule.with().isEmpty() && lowerOutput == null) {
      lowerOutput = output.toLowerCase(Locale.ROOT);
    }
    String all = lowerOutput == null ? "" : lowerOutput;
    return rule.fitsCall(call, result)
        && (rule.with().isEmpty()
            || rule.with().stream()
                .anyMatch(phrase -> all.contains(phrase.toLowerCase(Locale.ROOT))));
  }
}
