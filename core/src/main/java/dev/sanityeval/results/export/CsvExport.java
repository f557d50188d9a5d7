package dev.sanityeval.results.export;

import static java.util.stream.Collectors.joining;

import dev.sanityeval.domain.run.RunConfig;
import dev.sanityeval.domain.trial.TrialResult;
import dev.sanityeval.domain.usage.Usage;
import dev.sanityeval.domain.usage.UsageReport;
import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.eval.store.RunRecord;
import dev.sanityeval.eval.store.StoredTrial;
import dev.sanityeval.results.report.ObservedAgent;
import dev.sanityeval.support.errors.Wording;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.text.StringEscapeUtils;
import org.jspecify.annotations.Nullable;

/** RFC 4180, a row for each planned trial. What is not known is an empty cell, never 0. */
final class CsvExport {
  /**
   * Where a spreadsheet would start a formula. One set to a decimal comma splits at semicolons, and
   * then takes no notice of our quotes.
   */
  private static final Pattern FORMULA =
      Pattern.compile("(?<=^|;)(?=[\\p{Z}\\p{Cf}\"]*+[-=+@\\uFF0D\\uFF1D\\uFF0B\\uFF20])");

  private CsvExport() {}

  static void write(List<RunRecord> runs, ExportDestination destination, CommandContext context)
      throws IOException {

    List<Map<String, String>> rows =
        runs.stream().flatMap(run -> run.trials().stream().map(trial -> row(run, trial))).toList();
    String csv =
        Stream.concat(Stream.of(rows.getFirst().keySet()), rows.stream().map(Map::values))
            .map(cells -> String.join(",", cells) + "\r\n")
            .collect(joining());
    destination.add(destination.path(), csv);
  }

  private static Map<String, String> row(RunRecord run, StoredTrial trial) {
    RunConfig config = run.config();
    RunConfig.PlannedTask task = trial.task();
    Optional<TrialResult> result = trial.result();
    Optional<TrialResult> scored = result.filter(TrialResult::scored);
    Optional<TrialResult.Failure> failure = result.map(TrialResult::failure);
    Optional<Usage> usage = result.flatMap(PlainValues::knownUsage);
    Optional<Usage> earlier = PlainValues.earlierUsage(trial);

    Map<String, String> row = new LinkedHashMap<>();
    row.put("run", cell(run.name()));
    row.put("agent", cell(config.agent()));
    row.put("model", cell(config.model()));
    row.put("reasoning", cell(config.reasoning()));
    row.put("repeat", cell(config.repeat()));
    row.put("task", cell(task.id()));
    row.put("language", cell(task.language()));
    row.put("tier", cell(task.tier()));
    row.put("difficulty", cell(task.difficulty()));
    row.put("status", cell(trial.status()));
    row.put("passed", cell(scored.map(TrialResult::passed)));
    row.put("score", cell(scored.map(TrialResult::score)));
    row.put("weight", cell(task.weight()));
    row.put("weighted_score", cell(scored.map(TrialResult::weightedScore)));
    row.put("public_tests_passed", cell(scored.map(one -> one.publicTests().passed())));
    row.put("public_tests_total", cell(scored.map(one -> one.publicTests().total())));
    row.put("hidden_tests_passed", cell(scored.map(one -> one.hiddenTests().passed())));
    row.put("hidden_tests_total", cell(scored.map(one -> one.hiddenTests().total())));
    row.put("attempts", cell(result.map(TrialResult::attempts)));
    row.put("duration_seconds", cell(result.map(TrialResult::durationSeconds)));
    row.put("agent_duration_seconds", cell(result.map(TrialResult::agentDurationSeconds)));
    row.put("requests", cell(result.map(TrialResult::ledger).map(UsageReport::requests)));
    row.put("input_tokens", cell(usage.map(Usage::inputTokens)));
    row.put("cached_input_tokens", cell(usage.map(Usage::cachedInputTokens)));
    row.put("output_tokens", cell(usage.map(Usage::outputTokens)));
    row.put("cost_usd", cell(usage.map(Usage::costUsd)));
    row.put("earlier_tries", cell(trial.earlier().size()));
    row.put("earlier_input_tokens", cell(earlier.map(Usage::inputTokens)));
    row.put("earlier_output_tokens", cell(earlier.map(Usage::outputTokens)));
    row.put("earlier_cost_usd", cell(earlier.map(Usage::costUsd)));
    row.put("failure_owner", cell(failure.map(one -> Wording.nameOf(one.owner()))));
    row.put("failure_kind", cell(failure.map(TrialResult.Failure::kind)));
    row.put("error", cell(result.map(TrialResult::error)));
    row.put("mock", cell(config.mock()));
    row.put("sandbox", cell(!config.trial().noSandbox()));
    row.put("finished_at", cell(trial.last() == null ? null : trial.last().finishedAt()));
    row.put("lower_bound", cell(usage.map(Usage::lowerBound)));
    row.put("known_cost_usd", cell(usage.map(Usage::knownCostUsd)));
    row.put("earlier_lower_bound", cell(earlier.map(Usage::lowerBound)));
    row.put("earlier_known_cost_usd", cell(earlier.map(Usage::knownCostUsd)));
    ObservedAgent observed = ObservedAgent.of(config.model(), result.stream().toList());
    row.put("main_model", cell(observed.mainModel()));
    row.put("agent_version", cell(result.map(TrialResult::agentVersion)));
    return row;
  }

  /** The type decides what is guarded, so a negative score stays a number. */
  private static String cell(@Nullable Object value) {
    return switch (value) {
      case null -> "";
      case Optional<?> maybe -> cell(maybe.orElse(null));
      case Double number -> Wording.number(number);
      case String text ->
          StringEscapeUtils.escapeCsv(FORMULA.matcher(PlainValues.line(text)).replaceAll("'"));
      default -> value.toString();
    };
  }
}
