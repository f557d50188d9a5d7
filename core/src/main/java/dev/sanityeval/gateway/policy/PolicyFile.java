package dev.sanityeval.gateway.policy;

import dev.sanityeval.domain.run.PolicyOptions;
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
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A policy as it was read from JSON or TOML.
 *
 * @param path null for one that ships with the product
 * @param hash of its rules, so that its layout and comments do not count
 */
public record PolicyFile(String name, @Nullable Path path, Policy policy, String hash) {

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
    ConfigNode root = json ? ConfigNode.json(text, name) : ConfigNode.toml(text, name);
    Problems problems = new Problems();
    Map<String, ConfigNode> top =
        root.table("a policy", List.of("allow", "deny", "ask", "roles", "$schema"), problems);
    PolicyRules rules = rules("the policy", top, problems);
    Map<String, PolicyRules> roles = new TreeMap<>();
    Optional.ofNullable(top.get("roles"))
        .map(table -> table.table("roles", List.of(), problems))
        .orElse(Map.of())
        .forEach((role, table) -> {
          if (!role.matches("\\p{L}[\\p{L}\\w-]{0,63}")) {
            problems.add(
                table.where(),
                "\"" + role + "\" cannot be a role's name. Use letters, digits, - and _.");
          }
          roles.put(
              role,
              rules(
                  "role " + role,
                  table.table("a role", List.of("allow", "deny", "ask"), problems),
                  problems));
        });
    List<PolicyRules> all = Stream.concat(Stream.of(rules), roles.values().stream()).toList();
    all.stream()
        .flatMap(PolicyRules::all)
        .filter(rule -> rule.isNarrow(ToolKind.AGENT))
        .filter(rule ->
            roles.keySet().stream()
                .noneMatch(role -> rule.allows(ToolEffect.named(ToolKind.AGENT, role, true))))
        .forEach(rule ->
            problems.add(
                rule.where(),
                "the rule \"%s\" names no role. %s"
                    .formatted(
                        rule.text(),
                        Wording.suggest(rule.text().replaceFirst(".*:\\s*", ""), roles.keySet()))));
    if (rules.isEmpty()
        && roles.isEmpty()
        && !top.containsKey("deny")
        && !top.containsKey("ask")
        && problems.all().isEmpty()) {
      problems.add(name, "has no rules. Add an allow, a deny or an ask list.");
    }
    problems.throwIfAny();
    return new PolicyFile(
        name,
        path,
        new Policy(List.of(rules), roles),
        Blake3.of(Json.compact(all.stream().map(PolicyFile::content).toList())));
  }

  private static List<Object> content(PolicyRules rules) {
    List<PolicyRule> allow = rules.allow();
    Function<List<PolicyRule>, Object> texts = list -> list.stream().map(PolicyRule::text).toList();
    return List.of(
        rules.owner(),
        allow == null ? "" : texts.apply(allow),
        texts.apply(rules.deny()),
        texts.apply(rules.ask()));
  }

  private static PolicyRules rules(String owner, Map<String, ConfigNode> table, Problems problems) {
    Function<String, List<PolicyRule>> list =
        key ->
            Optional.ofNullable(table.get(key)).stream()
                .flatMap(value -> value.texts(key, problems).stream())
                .flatMap(item ->
                    problems
                        .attempt(() -> PolicyRule.parse(item.value().toString(), item.where()))
                        .stream())
                .toList();
    return new PolicyRules(
        owner,
        table.containsKey("allow") ? list.apply("allow") : null,
        list.apply("deny"),
        list.apply("ask"));
  }
}
