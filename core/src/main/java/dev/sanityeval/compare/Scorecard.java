package dev.sanityeval.compare;

import dev.sanityeval.model.Usage;
import dev.sanityeval.run.TrialResult;
import dev.sanityeval.statistics.Rate;
import dev.sanityeval.statistics.Tally;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One contender's figures: an entry of {@code runs} in a comparison. docs/comparing.md describes
 * each.
 */
public record Scorecard(
    String label,
    String agent,
    @Nullable String model,
    @Nullable String reasoning,
    String source,
    int repeats,
    boolean complete,
    int total,
    int passed,
    int failed,
    int unscored,
    @Nullable Double passRate,
    @Nullable List<Double> passRateInterval,
    double totalWeightedScore,
    double maxPossibleScore,
    List<OfTries> passAtK,
    List<OfTries> passHatK,
    List<String> flakyTasks,
    Map<String, Rate> byLanguage,
    Map<TrialResult.Owner, Long> failuresByOwner,
    Usage usage,
    @Nullable Double costPerSolvedUsd,
    @Nullable Double secondsPerSolved,
    List<String> caveats) {
  private static final int MOST_TRIES = 10;

  /** A rate for k tries at a task. */
  public record OfTries(int k, double percent, List<Double> interval) {}

  static Scorecard of(Contender contender) {
    List<Contender.Outcome> all = contender.outcomes();
    List<Contender.Outcome> scored = all.stream().filter(Contender.Outcome::scored).toList();
    int passed = (int) scored.stream().filter(Contender.Outcome::passed).count();
    Map<String, Tally> byTask = contender.tallies(_ -> true);
    List<Tally> tallies = List.copyOf(byTask.values());
    Optional<Rate> rate = Rate.of(tallies);
    Map<String, Rate> languages = new TreeMap<>();
    scored.stream()
        .map(Contender.Outcome::language)
        .distinct()
        .forEach(language ->
            Rate.of(
                    List.copyOf(
                        contender.tallies(outcome -> outcome.language().equals(language)).values()))
                .ifPresent(found -> languages.put(language, found)));
    Map<TrialResult.Owner, Long> owners = new EnumMap<>(TrialResult.Owner.class);
    all.forEach(outcome ->
        outcome.failure().ifPresent(failure -> owners.merge(failure.owner(), 1L, Long::sum)));
    // A larger k would have to leave some tasks out.
    int tries = tallies.stream().mapToInt(Tally::scored).min().orElse(0);
    Double cost = contender.usage().costUsd();
    return new Scorecard(
        contender.label(),
        contender.agent(),
        contender.model(),
        contender.reasoning(),
        contender.source(),
        contender.repeats(),
        all.stream().allMatch(Contender.Outcome::settled),
        all.size(),
        passed,
        scored.size() - passed,
        (int) all.stream().filter(outcome -> !outcome.settled()).count(),
        rate.map(Rate::percent).orElse(null),
        rate.map(Rate::interval).orElse(null),
        sum(scored, Contender.Outcome::weightedScore),
        sum(scored, Contender.Outcome::weight),
        ofTries(tries, k -> Rate.ofAny(tallies, k)),
        ofTries(tries, k -> Rate.ofAll(tallies, k)),
        byTask.entrySet().stream()
            .filter(task -> task.getValue().passed() % task.getValue().scored() != 0)
            .map(Map.Entry::getKey)
            .toList(),
        languages,
        owners,
        contender.usage(),
        passed == 0 || cost == null ? null : Rate.round(cost / passed),
        passed == 0 ? null : Rate.round(sum(scored, Contender.Outcome::seconds) / passed),
        contender.caveats());
  }

  /** For each k up to ten, and for all the repeats. */
  private static List<OfTries> ofTries(int repeats, Function<Integer, Optional<Rate>> rate) {
    return IntStream.rangeClosed(1, repeats)
        .filter(k -> k <= MOST_TRIES || k == repeats)
        .boxed()
        .flatMap(k ->
            rate.apply(k).map(found -> new OfTries(k, found.percent(), found.interval())).stream())
        .toList();
  }

  private static double sum(
      List<Contender.Outcome> outcomes, ToDoubleFunction<Contender.Outcome> value) {
    return Rate.round(outcomes.stream().mapToDouble(value).sum());
  }
}
