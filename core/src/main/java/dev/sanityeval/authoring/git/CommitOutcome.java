package dev.sanityeval.authoring.git;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The outcome of importing one change.
 *
 * @param task its id; null if the change was skipped
 * @param reason why it was skipped, or null
 * @param kind the same as a constant, or null
 */
public record CommitOutcome(
    String commit,
    String subject,
    @Nullable String task,
    @Nullable String reason,
    @Nullable SkipReason kind,
    List<String> notes) {

  static CommitOutcome kept(Change change, String task, List<String> notes) {
    return new CommitOutcome(change.commit().id(), change.title(), task, null, null, notes);
  }

  static CommitOutcome skipped(Change change, Skip skip) {
    return new CommitOutcome(
        change.commit().id(), change.title(), null, skip.getMessage(), skip.reason, List.of());
  }

  /** A line for each reason, the commonest first. */
  public static List<String> tally(List<CommitOutcome> outcomes) {
    Map<SkipReason, Long> counts = new EnumMap<>(SkipReason.class);
    outcomes.stream()
        .flatMap(one -> Stream.ofNullable(one.kind))
        .forEach(kind -> counts.merge(kind, 1L, Long::sum));
    return counts.entrySet().stream()
        .sorted(Map.Entry.<SkipReason, Long>comparingByValue().reversed())
        .map(count -> "%5d %s".formatted(count.getValue(), count.getKey().label()))
        .toList();
  }
}
