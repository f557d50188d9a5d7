package dev.sanityeval.run;

import dev.sanityeval.agent.Contestant;
import dev.sanityeval.config.Allowances;
import dev.sanityeval.config.Environment;
import dev.sanityeval.config.NativeSettings;
import dev.sanityeval.config.Settings;
import dev.sanityeval.policy.Governance;
import dev.sanityeval.policy.Hooks;
import dev.sanityeval.policy.Permissions;
import dev.sanityeval.policy.Policy;
import dev.sanityeval.policy.PolicyChoice;
import dev.sanityeval.policy.PolicyFile;
import dev.sanityeval.problem.Notices;
import dev.sanityeval.problem.Problems;
import dev.sanityeval.storage.Blake3;
import dev.sanityeval.storage.Json;
import dev.sanityeval.storage.Trees;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What one order's agent is held to, as the run records it.
 *
 * @param files the user's, which no sandbox may see
 */
public record Ruleset(Permissions permissions, Governance governance, List<Path> files) {

  /** With faults, it holds what could be read. */
  static Ruleset read(Order order, Settings settings, Context context, Problems problems) {
    PolicyChoice choice = order.options().policy();
    Environment environment = context.environment();
    Optional<PolicyFile> file =
        Optional.ofNullable(choice.file())
            .flatMap(typed ->
                problems.attempt(() -> PolicyFile.load(typed, environment, context.product())));
    String role = choice.role();
    if (role != null && choice.file() == null) {
      problems.add("--role", "needs --policy, with the file that defines the role.");
    } else if (role != null && file.isPresent()) {
      var _ =
          problems.attempt(() -> {
            file.get().policy().requireRole(role, "--role");
            return role;
          });
    }
    Hooks hooks =
        problems
            .attempt(() -> Hooks.of(settings.hooks(), environment, context.processes()))
            .orElse(Hooks.NONE);
    Set<String> own = settings.files().stream().map(environment::show).collect(Collectors.toSet());
    List<List<Object>> configured =
        settings.maskedValues().stream()
            .filter(setting -> own.contains(setting.origin().replaceFirst(":\\d+$", "")))
            .map(setting -> List.of(setting.key(), setting.value()))
            .toList();
    Permissions permissions =
        new Permissions(file.map(PolicyFile::policy).orElse(Policy.NONE), role, hooks);
    return new Ruleset(
        permissions,
        new Governance(
            file.map(found -> Trees.name(Path.of(found.name()))).orElse(null),
            role,
            file.map(PolicyFile::hash).orElse(null),
            hooks.isEmpty() ? null : problems.attempt(hooks::hash).orElse(null),
            configured.isEmpty() ? null : Blake3.of(Json.compact(configured))),
        Stream.of(
                file.map(PolicyFile::path).stream().toList(),
                hooks.files(),
                order.batchFile(environment).stream().toList())
            .flatMap(List::stream)
            .toList());
  }

  /** Refuses an agent that nothing would hold, and warns of ways around the gateway. */
  void check(Contestant contestant, Notices notices, Problems problems) {
    if (permissions.areOpen()) {
      return;
    }
    Allowances allowances = contestant.choice().allowances();
    if (contestant.reach() == Contestant.Reach.DIRECT) {
      problems.add(
          "agent %s does not call its model through the gateway, so no policy or hook can hold its tool calls. Give it a provider and a key, or leave those out."
              .formatted(contestant.name()));
    } else if (allowances.allowWebTools() || allowances.unrestrictedNetwork()) {
      notices.warn(
          "the policy and the hooks hold only the tool calls that pass the gateway: not the provider's own web tools, nor a model that is reached by another way");
    }
    if (contestant.reach() == Contestant.Reach.GATEWAY
        && !contestant.name().equals(NativeSettings.NAME)
        && !permissions.policy().startableBy(permissions.role()).isEmpty()
        && permissions.role() != null) {
      notices.warn(
          "only the native agent starts roles, so %s and its own sub-agents stay in the role %s"
              .formatted(contestant.name(), permissions.role()));
    }
  }
}
