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

/** Finds the lines of a call's output that match rules, and picks the deciding match. */
final class OutputMatches {
  private static final int MAX_LINE_LENGTH = 2_000;
  private static final Pattern CARETS = Pattern.compile("[ \\t~]*+\\^[~^ ]*+");

  /**
   * @param order the rule's index in {@link TriageRules#all}
   */
  record Match(int order, TriageRule rule, String line) {}

  private final TriageRules rules;
  private final LoggedCall call;
  private final LoggedResult result;
  private final String output;

  /** The rules that may match each line, by the line's start offset. */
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
      // A command that contains the error text is printing it, or searching for it.
      if (hit.at() - start < MAX_LINE_LENGTH
          && (rules.isUserRule(hit.owner())
              || !command.contains(hit.phrase().toLowerCase(Locale.ROOT)))) {
        candidates.computeIfAbsent(start, _ -> new TreeSet<>()).add(hit.owner());
      }
    }
    for (int order = 0; rules.isUserRule(order); order++) {
      if (rules.all().get(order).text().isEmpty() && rules.all().get(order).needsOutputLine()) {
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
   * The last matching line decides the layer, because a program continues after a non-fatal error.
   * The first matching rule of that layer names the cause, but a user's rule wins on any line. Weak
   * rules count only if no other rule matches.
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
      Match soFar = best;
      IntPredicate better = order -> wanted.test(rules.all().get(order)) && improves(order, soFar);
      if (candidate.getValue().stream().anyMatch(better::test)) {
        int start = candidate.getKey();
        int end = Math.min(endOfLine(start), start + MAX_LINE_LENGTH);
        String line = output.substring(start, end).stripTrailing();
        Match match =
            counts.test(line) && !isUnderlined(start)
                ? firstMatchingRule(line, candidate.getValue())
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
    // In an environment error, the first line says what happened, and the rest give advice.
    return best == null
        || (order == best.order() && best.rule().layer().isEnvironment())
        || (order < best.order()
            && (rules.isUserRule(order) || rules.all().get(order).layer() == best.rule().layer()));
  }

  private @Nullable Match firstMatchingRule(String line, SortedSet<Integer> orders) {
    for (int order : orders) {
      TriageRule rule = rules.all().get(order);
      if (rule.matchesLine(line) && matchesCallAndOutput(rule)) {
        return rules.isUserRule(order) || !rules.isNoise(line)
            ? new Match(order, rule, line)
            : null;
      }
    }
    return null;
  }

  boolean matchesCallAndOutput(TriageRule rule) {
    if (!rule.with().isEmpty() && lowerOutput == null) {
      lowerOutput = output.toLowerCase(Locale.ROOT);
    }
    String all = lowerOutput == null ? "" : lowerOutput;
    return rule.matchesCall(call, result)
        && (rule.with().isEmpty()
            || rule.with().stream()
                .anyMatch(phrase -> all.contains(phrase.toLowerCase(Locale.ROOT))));
  }
}
