package dev.sanityeval.gateway.policy;

import dev.sanityeval.domain.run.PolicyOptions;
import dev.sanityeval.support.config.ConfigNode;
import dev.sanityeval.support.config.ConfigTrees;
import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Problems;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.Blake3;
import dev.sanityeval.support.io.Installation;
import dev.sanityeval.support.io.Json;
import dev.sanityeval.support.io.TextFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A policy as it was read from JSON or TOML.
 *
 * @param path null for one that ships with the product
 * @param hash covers only the rules, so that formatting and comments do not change it
 */
public record PolicyFile(String name, @Nullable Path path, Policy policy, String hash) {

  private static final List<String> POLICY_KEYS =
      List.of("allow", "deny", "ask", "roles", "$schema");
  private static final List<String> ROLE_KEYS = List.of("allow", "deny", "ask");
  private static final String ADD_RULES = " Add an allow, a deny or an ask list.";

  /** A file, or else a shipped policy by its name. */
  public static PolicyFile load(
      String typed, ProcessEnvironment environment, Installation installation) {
    Path file = environment.path(typed);
    if (PolicyOptions.SHIPPED.contains(typed) && !Files.isRegularFile(file)) {
      return parse(
          TextFiles.read(installation.data("policies/" + typed + ".toml"), typed), typed, null);
    }
    if (!Files.exists(file)) {
      throw new InputException(
          "--policy: %s does not exist. Name a JSON or TOML file, or one of: %s."
              .formatted(environment.show(file), String.join(", ", PolicyOptions.SHIPPED)));
    }
    return parse(TextFiles.read(file, environment.show(file)), environment.show(file), file);
  }

  static PolicyFile parse(String text, String name, @Nullable Path path) {
    boolean json = name.toLowerCase(Locale.ROOT).endsWith(".json") || text.strip().startsWith("{");
    Problems problems = new Problems();
    if (json && text.isBlank()) {
      throw new InputException(name + ": is empty." + ADD_RULES);
    }
    ConfigTrees parser = new ConfigTrees(name, problems);
    ConfigNode root = json ? parser.json(text) : parser.toml(text);
    Map<String, ConfigNode> top = table(root, "a policy", POLICY_KEYS);
    PolicyRules rules = rules("the policy", top);
    Map<String, PolicyRules> roles = top.containsKey("roles") ? roles(root.get("roles")) : Map.of();
    List<PolicyRules> all = Stream.concat(Stream.of(rules), roles.values().stream()).toList();
    all.stream()
        .flatMap(PolicyRules::all)
        .forEach(rule -> checkRole(rule, roles.keySet(), problems));
    if (rules.isEmpty()
        && roles.isEmpty()
        && !top.containsKey("deny")
        && !top.containsKey("ask")
        && problems.all().isEmpty()) {
      problems.add(name, "has no rules." + ADD_RULES);
    }
    problems.throwIfAny();
    String hash = Blake3.of(Json.compact(all.stream().map(PolicyFile::content).toList()));
    return new PolicyFile(name, path, new Policy(List.of(rules), roles), hash);
  }

  private static Map<String, PolicyRules> roles(ConfigNode node) {
    Map<String, PolicyRules> roles = new TreeMap<>();
    for (var entry : table(node, "roles", List.of()).entrySet()) {
      String role = entry.getKey();
      ConfigNode value = entry.getValue();
      if (!role.matches("\\p{L}[\\p{L}\\w-]{0,63}")) {
        value.error("\"" + role + "\" cannot be a role's name. Use letters, digits, - and _.");
      }
      roles.put(role, rules("role " + role, table(value, "a role", ROLE_KEYS)));
    }
    return roles;
  }

  /** Reports an Agent rule that matches none of the roles. */
  private static void checkRole(PolicyRule rule, Set<String> roles, Problems problems) {
    if (rule.isNarrow(ToolKind.AGENT)
        && roles.stream()
            .noneMatch(role -> rule.allows(ToolEffect.named(ToolKind.AGENT, role, true)))) {
      String fix = Wording.suggest(rule.text().replaceFirst(".*:\\s*", ""), roles);
      problems.add(rule.where(), "the rule \"%s\" names no role. %s".formatted(rule.text(), fix));
    }
  }

  /**
   * @param keys the allowed keys; empty to allow any
   */
  private static Map<String, ConfigNode> table(ConfigNode node, String what, List<String> keys) {
    if (!node.isMapping()) {
      node.error(what + " must be a table, or in JSON an object.");
      return Map.of();
    }
    for (String key : node.fields().keySet()) {
      if (key.equals("hooks")) {
        node.get(key).error("hooks belong in sanity.toml, not in a policy.");
      } else if (!keys.isEmpty() && !keys.contains(key)) {
        node.get(key).error("unknown key \"" + key + "\". " + Wording.suggest(key, keys));
      }
    }
    return node.fields();
  }

  private static List<Object> content(PolicyRules rules) {
    List<PolicyRule> allow = rules.allow();
    Object allowed = allow == null ? "" : texts(allow);
    return List.of(rules.owner(), allowed, texts(rules.deny()), texts(rules.ask()));
  }

  private static List<String> texts(List<PolicyRule> rules) {
    return rules.stream().map(PolicyRule::text).toList();
  }

  private static PolicyRules rules(String owner, Map<String, ConfigNode> table) {
    List<PolicyRule> allow = table.containsKey("allow") ? ruleList(table, "allow") : null;
    return new PolicyRules(owner, allow, ruleList(table, "deny"), ruleList(table, "ask"));
  }

  private static List<PolicyRule> ruleList(Map<String, ConfigNode> table, String key) {
    ConfigNode list = table.get(key);
    if (list == null) {
      return List.of();
    }
    List<PolicyRule> rules = new ArrayList<>();
    for (ConfigNode item : list.items()) {
      if (list.isList() && item.isQuotedText()) {
        item.attempt(() -> PolicyRule.parse(item.text().orElseThrow(), item.where()))
            .ifPresent(rules::add);
      } else {
        item.error(
            key + " must be a list of rules in quotes, such as [\"Read\", \"Bash:npm test\"].");
      }
    }
    return rules;
  }
}
