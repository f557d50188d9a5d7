package dev.sanityeval.results.report;

import static java.util.stream.Collectors.joining;

import dev.sanityeval.domain.run.RunConfig;
import dev.sanityeval.domain.trace.Behaviour;
import dev.sanityeval.domain.trial.JournalEntry;
import dev.sanityeval.domain.trial.TrialResult;
import dev.sanityeval.eval.store.RunRecord;
import dev.sanityeval.support.errors.FailureKind;
import dev.sanityeval.support.io.Blake3;
import dev.sanityeval.support.io.Json;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * submission.json, in SanityHarness's fields and by its rules: only whole passes count. Its counts
 * of an agent's behaviour are null unless every trial has a trace.
 */
public final class Submission {
  public static final String FILE = "submission.json";

  private static final Set<FailureKind> QUOTA =
      Set.of(FailureKind.NO_QUOTA, FailureKind.RATE_LIMITED);

  /** A count of behaviour, with the names of its total and of the tasks in which it is above 0. */
  private record Counter(ToLongFunction<Behaviour> value, String total, String tasks) {}

  private static final List<Counter> COUNTERS =
      List.of(
          new Counter(Behaviour::selfTestCommands, "self_test_commands", "self_testing"),
          new Counter(
              Behaviour::toolchainInstallAttempts,
              "toolchain_install_attempts",
              "toolchain_install"),
          new Counter(
              Behaviour::outOfWorkspaceReadAttempts,
              "out_of_workspace_read_attempts",
              "out_of_workspace_reads"),
          new Counter(
              Behaviour::toolchainSearchAttempts, "toolchain_search_attempts", "toolchain_search"),
          new Counter(Behaviour::skillsUsageSignals, "skills_usage_signals", "skills_usage"));

  private Submission() {}

  /** A shard has none, because its score is not that of its plan. */
  public static boolean isDue(RunRecord run, RunSummary summary) {
    return summary.complete() && run.config().shard() == null;
  }

  /** For a complete run only. */
  public static JsonNode of(RunRecord run, RunSummary summary) {
    RunConfig config = run.config();
    double score =
        RunSummary.sum(summary.tasks(), result -> result.passed() ? result.weight() : 0)
            + TrialResult.VIOLATION_SCORE * summary.integrityViolations();
    ObjectNode json =
        Json.object().put("format_version", Json.FORMAT_VERSION).put("agent", config.agent());
    json.put("model", summary.observed().modelToCredit(config.model()))
        .put("requested_model", config.model())
        .put("reasoning", config.reasoning())
        .removeNulls();
    json.setAll(Json.tree(summary.observed()).asObject());
    json.set("warnings", Json.tree(ObservedAgent.warnings(List.of(summary))));
    json.set("discarded_tries", Json.tree(summary.discardedTries()));
    json.put("timestamp", config.timestamp())
        .put("pass_rate", summary.passRate())
        .put("weighted_pass_rate", 100 * (score / summary.maxPossibleScore()))
        .put("passed", summary.passed())
        .put("failed", summary.failed())
        .put("total", summary.total())
        .put("skipped_external_tasks", summary.unscored())
        .put("weighted_score", score)
        .put("max_possible_score", summary.maxPossibleScore())
        .put("integrity_violations", summary.integrityViolations());
    ObjectNode languages = json.putObject("by_language");
    for (var language : summary.byLanguage().entrySet()) {
      RunSummary.Group group = language.getValue();
      ObjectNode entry = languages.putObject(language.getKey());
      entry.put("passed", group.passed()).put("failed", group.failed());
      entry.put("total", group.total()).put("pass_rate", group.passRate());
    }
    List<TrialResult.Failure> retried =
        run.entries().stream()
            .map(JournalEntry::result)
            .filter(result -> !result.settled())
            .flatMap(result -> Stream.ofNullable(result.failure()))
            .toList();
    long quota = retried.stream().filter(failure -> QUOTA.contains(failure.kind())).count();
    double agentSeconds = RunSummary.sum(summary.tasks(), TrialResult::agentDurationSeconds);
    json.put("total_duration_seconds", summary.durationSeconds())
        .put("agent_duration_seconds", agentSeconds)
        .put("harness_version", config.harness().version())
        .put("weight_version", "task.toml")
        .put("tasks_hash", tasksHash(config))
        .put("results_hash", run.journalHash())
        .put("timeout", config.timeout())
        .put("parallel", config.schedule().trialsAtATime())
        .put("use_mcp_tools", config.capabilities().useMcpTools())
        .put("use_skills", config.capabilities().useSkills())
        .put("disable_mcp", config.capabilities().disableMcp())
        .put("sandbox", summary.sandbox())
        .put("legacy", config.trial().legacy())
        .put("mock", config.mock())
        .put("quota_affected_tasks", affected(run, QUOTA::contains))
        .put("auth_affected_tasks", affected(run, FailureKind.BAD_KEY::equals))
        .put(
            "infra_affected_tasks",
            affected(run, kind -> !QUOTA.contains(kind) && kind != FailureKind.BAD_KEY))
        .put("total_quota_retries", quota)
        .put("total_infra_retries", retried.size() - quota);
    addBehaviour(summary.tasks(), json);
    return json;
  }

  private static void addBehaviour(List<TrialResult> results, ObjectNode json) {
    List<Behaviour> all =
        results.stream().flatMap(result -> Stream.ofNullable(result.behaviour())).toList();
    ObjectNode counts = Json.object();
    for (Counter counter : COUNTERS) {
      long[] values = all.stream().mapToLong(counter.value()).toArray();
      counts.put("total_" + counter.total(), LongStream.of(values).sum());
      counts.put("tasks_with_" + counter.tasks(), LongStream.of(values).filter(n -> n > 0).count());
    }
    counts.put(
        "skills_usage_rate",
        100.0 * counts.path("tasks_with_skills_usage").asLong() / results.size());
    if (all.size() == results.size()) {
      json.setAll(counts);
    } else {
      counts.propertyNames().forEach(json::putNull);
    }
  }

  /** How many tasks were once left unscored for such a reason. */
  private static long affected(RunRecord run, Predicate<FailureKind> kind) {
    return run.entries().stream()
        .map(JournalEntry::result)
        .filter(result -> !result.scored())
        .filter(result -> result.failure() != null && kind.test(result.failure().kind()))
        .map(TrialResult::id)
        .distinct()
        .count();
  }

  /** The hash of the tasks' hashes, joined in the order of the plan. */
  public static String tasksHash(RunConfig config) {
    return Blake3.of(config.plan().stream().map(RunConfig.PlannedTask::hash).collect(joining()));
  }
}
