package dev.sanityeval.results.report;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.summingLong;

import dev.sanityeval.domain.trial.JournalEntry;
import dev.sanityeval.eval.store.RunRecord;
import dev.sanityeval.support.errors.FailureKind;
import dev.sanityeval.support.errors.Wording;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** How many tries ended without a score for one reason, whether or not a later try got one. */
public record DiscardedTries(FailureKind.Owner owner, FailureKind kind, long count) {
  static List<DiscardedTries> of(RunRecord run) {
    return merge(
        run.entries().stream()
            .map(JournalEntry::result)
            .filter(result -> !result.settled())
            .flatMap(result -> Stream.ofNullable(result.failure()))
            .map(failure -> new DiscardedTries(failure.owner(), failure.kind(), 1)));
  }

  /** Those of all an agent's repeats. */
  public static List<DiscardedTries> of(List<RunSummary> repeats) {
    return merge(repeats.stream().flatMap(run -> run.discardedTries().stream()));
  }

  /** One entry for each reason, the most frequent first. */
  private static List<DiscardedTries> merge(Stream<DiscardedTries> parts) {
    return parts
        .collect(groupingBy(part -> part.withCount(0), summingLong(DiscardedTries::count)))
        .entrySet()
        .stream()
        .map(sum -> sum.getKey().withCount(sum.getValue()))
        .sorted(
            Comparator.comparingLong(DiscardedTries::count)
                .reversed()
                .thenComparing(DiscardedTries::reason))
        .toList();
  }

  private DiscardedTries withCount(long other) {
    return new DiscardedTries(owner, kind, other);
  }

  private String reason() {
    return kind + " (" + Wording.nameOf(owner) + ")";
  }

  public static long total(List<DiscardedTries> all) {
    return all.stream().mapToLong(DiscardedTries::count).sum();
  }

  /** A sentence to show beside the score. Empty if no try was discarded. */
  public static Optional<String> describe(List<DiscardedTries> all) {
    long total = total(all);
    String start = total == 1 ? "1 try was discarded: " : total + " tries were discarded: ";
    return Optional.of(
            all.stream()
                .map(some -> some.count() + " " + some.reason())
                .collect(joining(", ", start, ".")))
        .filter(_ -> total > 0);
  }
}
