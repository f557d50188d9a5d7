package dev.sanityeval.eval.plan;

import dev.sanityeval.agent.ResolvedAgent;
import dev.sanityeval.domain.run.PolicyOptions;
import dev.sanityeval.domain.run.PolicySnapshot;
import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.gateway.policy.Hooks;
import dev.sanityeval.gateway.policy.Permissions;
import dev.sanityeval.gateway.policy.Policy;
import dev.sanityeval.gateway.policy.PolicyFile;
import dev.sanityeval.support.config.AgentCapabilities;
import dev.sanityeval.support.config.NativeSettings;
import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.config.Settings;
import dev.sanityeval.support.errors.Notices;
import dev.sanityeval.support.errors.Problems;
import dev.sanityeval.support.io.Blake3;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.Json;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The policy and hooks that restrict one agent's tool calls, and what the run records of them.
 *
 * @param files the user's policy, hook and batch files, which no sandbox may see
 */
public record RunPolicy(Permissions permissions, PolicySnapshot policySnapshot, List<Path> files) {
  /** If there are problems, it returns what could be read. */
  static RunPolicy read(
      PolicyOptions options,
      @Nullable Path batchFile,
      Settings settings,
      CommandContext context,
      Problems problems) {
    ProcessEnvironment environment = context.environment();
    String typed = options.file();
    Optional<PolicyFile> file =
        typed == null
            ? Optional.empty()
            : problems.attempt(() -> PolicyFile.load(typed, environment, context.installation()));
    String role = options.role();
    if (role != null && typed == null) {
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
            .filter(setting -> own.contains(setting.source()))
            .map(setting -> List.of(setting.key(), setting.value()))
            .toList();
    Permissions permissions =
        new Permissions(file.map(PolicyFile::policy).orElse(Policy.NONE), role, hooks);
    List<Path> files = new ArrayList<>(file.map(PolicyFile::path).stream().toList());
    files.addAll(hooks.files());
    Stream.ofNullable(batchFile).forEach(files::add);
    return new RunPolicy(
        permissions,
        new PolicySnapshot(
            file.map(found -> FileOps.name(Path.of(found.name()))).orElse(null),
            role,
            file.map(PolicyFile::hash).orElse(null),
            hooks.isEmpty() ? null : problems.attempt(hooks::hash).orElse(null),
            configured.isEmpty() ? null : Blake3.of(Json.compact(configured))),
        files);
  }

  /**
   * Refuses an agent on which the policy cannot be enforced, and warns of ways around the gateway.
   */
  void check(ResolvedAgent agent, Notices notices, Problems problems) {
    if (permissions.areOpen()) {
      return;
    }
    AgentCapabilities capabilities = agent.selection().capabilities();
    if (agent.modelAccess() == ResolvedAgent.ModelAccess.DIRECT) {
      problems.add(
          "agent %s does not call its model through the gateway, so no policy or hook can restrict its tool calls. Give it a provider and a key, or leave those out."
              .formatted(agent.name()));
    } else if (capabilities.allowWebTools() || capabilities.unrestrictedNetwork()) {
      notices.warn(
          "the policy and the hooks cover only the tool calls that pass the gateway: not the provider's own web tools, nor a model that is reached another way");
    }
    if (agent.modelAccess() == ResolvedAgent.ModelAccess.GATEWAY
        && !agent.name().equals(NativeSettings.NAME)
        && !permissions.policy().startableBy(permissions.role()).isEmpty()
        && permissions.role() != null) {
      notices.warn(
          "only the native agent starts roles, so %s and its own sub-agents stay in the role %s"
              .formatted(agent.name(), permissions.role()));
    }
  }
}
