package dev.sanityeval.results.report;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.sanityeval.domain.run.RunConfig;
import dev.sanityeval.domain.trial.CaseMode;
import dev.sanityeval.domain.trial.TrialResult;
import dev.sanityeval.domain.usage.Usage;
import dev.sanityeval.domain.usage.UsageReport;
import dev.sanityeval.eval.store.RunRecord;
import dev.sanityeval.eval.store.StoredTrial;
import dev.sanityeval.support.config.AgentCapabilities;
import dev.sanityeval.support.io.Json;
import dev.sanityeval.support.statistics.PassRate;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** summary.json. docs/results.md describes each field. */
public record RunSummary(
    int formatVersion,
    String agent,
    @Nullable String model,
    @Nullable String reasoning,
    @JsonUnwrapped ObservedAgent observed,
    boolean mock,
    @Nullable CaseMode mode,
    boolean legacy,
    boolean sandbox,
    @JsonUnwrapped AgentCapabilities capabilities,
    String timestamp,
    boolean complete,
    int total,
    int passed,
    int failed,
    int unscored,
    int skipped,
    int notRun,
    int integrityViolations,
    List<DiscardedTries> discardedTries,
    @Nullable Double passRate,
    @Nullable List<Double> passRateInterval,
    double totalWeightedScore,
    double maxPossibleScore,
    double durationSeconds,
    Map<String, Group> byLanguage,
    Map<String, Group> byTier,
    Map<String, Group> byDifficulty,
    Usage usage,
    @Nullable List<UsageReport.ModelUse> models,
    @Nullable Double costPerSolvedUsd,
    @Nullable Double secondsPerSolved,
    List<TrialResult> tasks) {

  public static final String FILE = "summary.json";

  /** The totals of some of the planned trials. One that has not run yet counts as unscored. */
  public record Group(
      int total,
      int passed,
      int failed,
      int unscored,
      @Nullable Double passRate,
      @Nullable List<Double> passRateInterval,
      double totalWeightedScore,
      double maxPossibleScore) {

    static Group of(List<StoredTrial> planned) {
      List<TrialResult> scored = results(planned).stream().filter(TrialResult::scored).toList();
      int passed = count(scored, TrialResult::passed);
      return new Group(
          planned.size(),
          passed,
          scored.size() - passed,
          planned.size() - scored.size() - count(planned, StoredTrial::skipped),
          scored.isEmpty() ? null : 100.0 * passed / scored.size(),
          PassRate.of(passed, scored.size()).map(PassRate::interval).orElse(null),
          sum(scored, result -> requireNonNullElse(result.weightedScore(), 0.0)),
          sum(scored, TrialResult::weight));
    }
  }

  public static RunSummary of(RunRecord run) {
    RunConfig config = run.config();
    List<StoredTrial> trials = run.trials();
    List<TrialResult> results = results(trials);
    Group all = Group.of(trials);
    // Tries that ended unscored were paid for too.
    Usage usage =
        run.entries().stream().map(entry -> entry.result().usage()).reduce(Usage.NONE, Usage::plus);
    int passed = all.passed();
    double scoredSeconds = sum(results, result -> result.scored() ? result.durationSeconds() : 0);
    return new RunSummary(
        Json.FORMAT_VERSION,
        config.agent(),
        config.model(),
        config.reasoning(),
        ObservedAgent.of(config.model(), results),
        config.mock(),
        config.cases() == null ? null : config.cases().effectiveMode(),
        config.trial().legacy(),
        !config.trial().noSandbox(),
        config.capabilities(),
        config.timestamp(),
        all.unscored() == 0,
        all.total(),
        passed,
        all.failed(),
        all.unscored(),
        count(trials, StoredTrial::skipped),
        count(trials, trial -> !trial.skipped() && trial.last() == null),
        count(results, result -> result.status() == TrialResult.Status.INTEGRITY_VIOLATION),
        DiscardedTries.of(run),
        all.passRate(),
        all.passRateInterval(),
        all.totalWeightedScore(),
        all.maxPossibleScore(),
        sum(results, TrialResult::durationSeconds),
        groups(trials, RunConfig.PlannedTask::language),
        groups(trials, RunConfig.PlannedTask::tier),
        groups(trials, task -> task.difficulty().isEmpty() ? "unrated" : task.difficulty()),
        usage,
        models(run),
        passed == 0 || usage.costUsd() == null ? null : PassRate.round(usage.costUsd() / passed),
        passed == 0 ? null : PassRate.round(scoredSeconds / passed),
        results);
  }

  /** The last result of each trial that has one. */
  public static List<TrialResult> results(List<StoredTrial> trials) {
    return trials.stream().flatMap(trial -> trial.result().stream()).toList();
  }

  private static <T> int count(List<T> items, Predicate<T> test) {
    return (int) items.stream().filter(test).count();
  }

  /** Null if no trial's calls went through the gateway. */
  private static @Nullable List<UsageReport.ModelUse> models(RunRecord run) {
    List<UsageReport> ledgers =
        run.entries().stream()
            .flatMap(entry -> Stream.ofNullable(entry.result().ledger()))
            .toList();
    Map<String, UsageReport.ModelUse> models = new TreeMap<>();
    ledgers.forEach(ledger ->
        ledger.models().forEach(use -> models.merge(use.model(), use, UsageReport.ModelUse::plus)));
    return ledgers.isEmpty() ? null : List.copyOf(models.values());
  }

  private static Map<String, Group> groups(
      List<StoredTrial> trials, Function<RunConfig.PlannedTask, String> key) {
    Map<String, Group> groups = new TreeMap<>();
    trials.stream()
        .collect(groupingBy(trial -> key.apply(trial.task())))
        .forEach((name, planned) -> groups.put(name, Group.of(planned)));
    return groups;
  }

  static double sum(List<TrialResult> results, ToDoubleFunction<TrialResult> value) {
    return PassRate.round(results.stream().mapToDouble(value).sum());
  }
}
