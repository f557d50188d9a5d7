package dev.sanityeval.results.sanityharness;

import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.Json;
import java.util.List;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The objects in SanityHarness's files, each as its fields in written order. A field is {@code
 * name:type}, where the type is string, integer, float, boolean, array or object; after it, {@code
 * ?} means that the field is left out when it is zero or empty.
 */
enum SanityHarnessLayout {
  RESULT(
      """
      task:s language:s tier:s? difficulty:s? passed:b agent_timed_out:b status:s attempts:i
      duration_seconds:f agent_duration_seconds:f? validation_duration_seconds:f? prompt_chars:i?
      error:s? failure_class:s weight:f? weighted_score:f? quota_retries:i infra_retries:i
      agent_timeout_retries:i? quota_exhausted:b infra_failure:b self_test_commands:i
      self_test_commands_confident:b toolchain_install_attempts:i out_of_workspace_read_attempts:i
      out_of_workspace_read_attempts_confident:b toolchain_search_attempts:i skills_used:b
      skills_usage_signals:i
      """),
  SKIPPED("task:s failure_class:s error:s? quota_retries:i infra_retries:i agent_timed_out:b"),
  SUMMARY(
      """
      agent:s model:s? reasoning:s? timestamp:s tier:s? difficulty:s? timeout:i parallel:i results:a
      passed:i failed:i total:i skipped_external_tasks:i pass_rate:f weighted_score:f?
      max_possible_score:f? weighted_pass_rate:f? integrity_violations:i? duration_seconds:f?
      agent_duration_seconds:f? validation_duration_seconds:f? prompt_chars:i? by_language:o?
      by_tier:o? by_difficulty:o? external_failures:a? use_mcp_tools:b use_skills:b disable_mcp:b
      sandbox:b legacy:b quota_affected_tasks:i auth_affected_tasks:i infra_affected_tasks:i
      total_quota_retries:i total_infra_retries:i total_agent_timeout_retries:i
      agent_timeout_tasks:i agent_timeout_retried_tasks:i total_self_test_commands:i
      total_toolchain_install_attempts:i total_out_of_workspace_read_attempts:i skills_usage_rate:f
      total_skills_usage_signals:i tasks_with_self_testing:i tasks_with_toolchain_install:i
      tasks_with_out_of_workspace_reads:i total_toolchain_search_attempts:i
      tasks_with_toolchain_search:i tasks_with_skills_usage:i
      """),
  SUBMISSION(
      """
      agent:s model:s? reasoning:s? timestamp:s pass_rate:f weighted_pass_rate:f passed:i failed:i
      total:i skipped_external_tasks:i weighted_score:f max_possible_score:f integrity_violations:i
      by_language:o total_duration_seconds:f agent_duration_seconds:f harness_version:s
      weight_version:s tasks_hash:s results_hash:s timeout:i parallel:i use_mcp_tools:b use_skills:b
      disable_mcp:b sandbox:b legacy:b quota_affected_tasks:i auth_affected_tasks:i
      infra_affected_tasks:i total_quota_retries:i total_infra_retries:i total_self_test_commands:i
      total_toolchain_install_attempts:i total_out_of_workspace_read_attempts:i
      total_toolchain_search_attempts:i skills_usage_rate:f total_skills_usage_signals:i
      tasks_with_self_testing:i tasks_with_toolchain_install:i tasks_with_out_of_workspace_reads:i
      tasks_with_toolchain_search:i tasks_with_skills_usage:i
      """),
  LANGUAGE("passed:i failed:i total:i pass_rate:f"),
  ATTESTATION("version:s harness:o eval:o tasks:o integrity:o"),
  HARNESS("version:s build_date:s weight_version:s?"),
  EVAL("agent:s model:s? timestamp:s duration_seconds:f"),
  TASK("task_hash:s solution_hash:s? passed:b duration_seconds:f"),
  INTEGRITY("tasks_hash:s results_hash:s");

  private final String fields;

  SanityHarnessLayout(String fields) {
    this.fields = fields;
  }

  /**
   * The object as that tool would write it after reading it: unknown fields are dropped, and those
   * that are missing or null are zero.
   *
   * @throws InputException if that tool would refuse it, or would read it differently
   */
  ObjectNode arrange(JsonNode given) {
    if (!given.isObject()) {
      throw new InputException(Wording.nameOf(this) + " is not an object");
    }
    ObjectNode arranged = Json.object();
    for (String field : Pattern.compile("\\s+").splitAsStream(fields).toList()) {
      String name = field.substring(0, field.indexOf(':'));
      // Go matches keys in any case, so such a key would override the field for its readers.
      if (given.propertyNames().stream()
          .anyMatch(key -> key.equalsIgnoreCase(name) && !key.equals(name))) {
        throw new InputException(name + " is spelled in another case");
      }
      char type = field.charAt(name.length() + 1);
      JsonNode zero = zero(type);
      JsonNode value = given.hasNonNull(name) ? typed(name, type, given.path(name)) : zero;
      if (!field.endsWith("?") || !value.equals(zero)) {
        arranged.set(name, value);
      }
    }
    return arranged;
  }

  /** The same for each object of an array. */
  List<ObjectNode> arrangeEach(JsonNode array) {
    return array.valueStream().map(this::arrange).toList();
  }

  private static JsonNode zero(char type) {
    ObjectNode nodes = Json.object();
    return switch (type) {
      case 's' -> nodes.stringNode("");
      case 'i' -> nodes.numberNode(0L);
      case 'f' -> nodes.numberNode(0.0);
      case 'b' -> nodes.booleanNode(false);
      case 'a' -> nodes.arrayNode();
      default -> nodes;
    };
  }

  private static JsonNode typed(String name, char type, JsonNode value) {
    if (type == 'i' && value.isIntegralNumber() && value.canConvertToLong()) {
      return Json.object().numberNode(value.longValue());
    }
    if (type == 'f' && value.isNumber() && Double.isFinite(value.doubleValue(Double.NaN))) {
      // Adding zero turns -0 into 0, which Go also takes for empty.
      return Json.object().numberNode(value.doubleValue() + 0.0);
    }
    if (!value.isNumber() && value.getNodeType() == zero(type).getNodeType()) {
      return value;
    }
    throw new InputException(name + " has a value of the wrong type");
  }
}
