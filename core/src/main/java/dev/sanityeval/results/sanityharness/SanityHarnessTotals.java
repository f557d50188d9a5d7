package dev.sanityeval.results.sanityharness;

import static java.util.stream.Collectors.groupingBy;

import dev.sanityeval.support.io.Json;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The totals of SanityHarness's summary.json, from its results and its skipped tasks. */
final class SanityHarnessTotals {
  private static final List<String> DURATIONS =
      List.of("duration_seconds", "agent_duration_seconds", "validation_duration_seconds");

  /** A result's counter, and the total of the results in which it is above zero. */
  private static final Map<String, String> BEHAVIOUR_COUNTERS =
      Map.of(
          "self_test_commands", "tasks_with_self_testing",
          "toolchain_install_attempts", "tasks_with_toolchain_install",
          "out_of_workspace_read_attempts", "tasks_with_out_of_workspace_reads",
          "toolchain_search_attempts", "tasks_with_toolchain_search");

  private SanityHarnessTotals() {}

  static ObjectNode of(List<ObjectNode> results, List<ObjectNode> skipped) {
    double score = sum(results, "weighted_score");
    double possible = sum(results, "weight");
    long usedSkills = count(results, row -> row.path("skills_used").asBoolean());
    ObjectNode totals =
        group(results)
            .put("skipped_external_tasks", skipped.size())
            .put("weighted_score", score)
            .put("max_possible_score", possible)
            .put("weighted_pass_rate", percent(score, possible))
            .put("integrity_violations", count(results, is("status", "integrity_violation")))
            .put("prompt_chars", total(results, "prompt_chars"))
            .put("total_skills_usage_signals", total(results, "skills_usage_signals"))
            .put("tasks_with_skills_usage", usedSkills)
            .put("skills_usage_rate", percent((double) usedSkills, results.size()));
    for (String key : List.of("language", "tier", "difficulty")) {
      ObjectNode by = totals.putObject("by_" + key);
      Map<String, List<ObjectNode>> groups =
          results.stream()
              .filter(row -> row.has(key))
              .collect(groupingBy(row -> row.path(key).asString()));
      new TreeMap<>(groups).forEach((name, rows) -> by.set(name, group(rows)));
    }
    BEHAVIOUR_COUNTERS.forEach((counter, tasks) -> {
      totals.put("total_" + counter, total(results, counter));
      totals.put(tasks, count(results, has(counter)));
    });

    List<ObjectNode> all = Stream.concat(results.stream(), skipped.stream()).toList();
    Predicate<JsonNode> infra = is("failure_class", "infra");
    Predicate<JsonNode> quota =
        is("failure_class", "quota_exhausted").or(is("failure_class", "quota_recoverable"));
    return totals
        .setAll(retries(all))
        .put("auth_affected_tasks", count(all, is("failure_class", "auth")))
        .put("quota_affected_tasks", count(all, quota.or(has("quota_retries"))))
        .put("infra_affected_tasks", count(all, infra.or(has("infra_retries"))));
  }

  /**
   * The least that some totals can be; {@link #of} gives the most. The format leaves open whether a
   * skipped task's retries count, and whether a task that recovered was affected.
   */
  static ObjectNode least(List<ObjectNode> results, List<ObjectNode> skipped) {
    return retries(results)
        .put("quota_affected_tasks", count(skipped, is("failure_class", "quota_exhausted")))
        .put("infra_affected_tasks", count(skipped, is("failure_class", "infra")));
  }

  private static ObjectNode retries(List<ObjectNode> rows) {
    return Json.object()
        .put("total_quota_retries", total(rows, "quota_retries"))
        .put("total_infra_retries", total(rows, "infra_retries"))
        .put("total_agent_timeout_retries", total(rows, "agent_timeout_retries"))
        .put("agent_timeout_tasks", count(rows, row -> row.path("agent_timed_out").asBoolean()))
        .put("agent_timeout_retried_tasks", count(rows, has("agent_timeout_retries")));
  }

  private static ObjectNode group(List<ObjectNode> results) {
    long passed = count(results, row -> row.path("passed").asBoolean());
    ObjectNode group =
        Json.object()
            .put("passed", passed)
            .put("failed", results.size() - passed)
            .put("total", results.size())
            .put("pass_rate", percent((double) passed, results.size()));
    DURATIONS.forEach(field -> group.put(field, sum(results, field)));
    return group;
  }

  /** Divides first, as that tool does: a third is 33.33333333333333. */
  private static double percent(double part, double whole) {
    return whole > 0 ? part / whole * 100 : 0;
  }

  /** Adds in order, since a stream's compensated sum would differ from Go's in the last digit. */
  private static double sum(List<ObjectNode> rows, String field) {
    return rows.stream().mapToDouble(row -> row.path(field).asDouble(0)).reduce(0, Double::sum);
  }

  private static long total(List<ObjectNode> rows, String field) {
    return rows.stream().mapToLong(row -> row.path(field).asLong(0)).sum();
  }

  private static long count(List<ObjectNode> rows, Predicate<JsonNode> test) {
    return rows.stream().filter(test).count();
  }

  private static Predicate<JsonNode> is(String field, String value) {
    return row -> row.path(field).asString("").equals(value);
  }

  private static Predicate<JsonNode> has(String counter) {
    return row -> row.path(counter).asLong(0) > 0;
  }
}
