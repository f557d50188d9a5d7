package dev.sanityeval.results.report;

import static java.util.Objects.requireNonNull;

import dev.sanityeval.domain.trial.TrialResult;
import dev.sanityeval.grading.cases.FailureDiagnosis;
import dev.sanityeval.support.errors.Wording;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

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
    Map<String, List<String>> byCause = new LinkedHashMap<>();
    bad.forEach(
        result -> byCause.computeIfAbsent(cause(result), _ -> new ArrayList<>()).add(result.id()));
    List<String> lines = new ArrayList<>();
    lines.add("%d of %d cases did not pass. By shared cause:".formatted(bad.size(), ran.size()));
    byCause.entrySet().stream()
        .sorted(Comparator.comparingInt(group -> -group.getValue().size()))
        .forEach(group -> lines.add(describe(group.getKey(), group.getValue())));
    return lines;
  }

  private static String describe(String cause, List<String> ids) {
    return "%s: %s (%s)"
        .formatted(Wording.count(ids.size(), "case"), cause, Wording.list(ids, MAX_NAMED));
  }

  private static String cause(TrialResult result) {
    TrialResult.Failure failure = result.failure();
    if (failure == null) {
      return "unknown";
    }
    String kind = failure.kind().toString().replace('_', ' ');
    return FailureDiagnosis.cause(failure.kind(), requireNonNull(result.caseResult()))
        .orElse(kind + ", the " + Wording.nameOf(failure.owner()) + "'s failure");
  }
}
