package dev.sanityeval.results.report;

import static java.util.Objects.requireNonNull;

import dev.sanityeval.domain.trial.TrialResult;
import dev.sanityeval.grading.cases.FailureDiagnosis;
import dev.sanityeval.support.errors.Wording;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Groups the failures of a run of cases, where so many fail that the cause is unlikely to be each
 * case's own.
 */
public final class CommonFailureCauses {
  private static final int MAX_NAMED = 8;

  private CommonFailureCauses() {}

  /**
   * A heading, then a line for each cause, the commonest first; nothing unless most cases did not
   * pass.
   */
  public static List<String> of(RunSummary summary) {
    List<TrialResult> ran =
        summary.tasks().stream()
            .filter(result -> result.caseResult() != null && !result.skipped())
            .toList();
    List<TrialResult> bad = ran.stream().filter(result -> !result.passed()).toList();
    if (bad.size() < 2 || 2 * bad.size() <= ran.size()) {
      return List.of();
    }
    Stream<String> groups =
        bad.stream()
            .collect(
                Collectors.groupingBy(
                    CommonFailureCauses::cause,
                    LinkedHashMap::new,
                    Collectors.mapping(TrialResult::id, Collectors.toList())))
            .entrySet()
            .stream()
            .sorted(Comparator.comparingInt(group -> -group.getValue().size()))
            .map(group ->
                "%s: %s (%s)"
                    .formatted(
                        Wording.count(group.getValue().size(), "case"),
                        group.getKey(),
                        Wording.list(group.getValue(), MAX_NAMED)));
    return Stream.concat(
            Stream.of(
                "%d of %d cases did not pass. By shared cause:".formatted(bad.size(), ran.size())),
            groups)
        .toList();
  }

  private static String cause(TrialResult result) {
    TrialResult.Failure failure = result.failure();
    return failure == null
        ? "unknown"
        : FailureDiagnosis.cause(failure.kind(), requireNonNull(result.caseResult()))
            .orElse(
                failure.kind().toString().replace('_', ' ')
                    + ", the "
                    + Wording.nameOf(failure.owner())
                    + "'s failure");
  }
}
