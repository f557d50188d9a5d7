package dev.sanityeval.agent.cli;

import dev.sanityeval.agent.AgentSelection;
import dev.sanityeval.agent.ResolvedAgent;
import dev.sanityeval.agent.Skills;
import dev.sanityeval.domain.run.ResumeCondition;
import dev.sanityeval.gateway.llm.MockScript;
import dev.sanityeval.support.config.AgentCapabilities;
import dev.sanityeval.support.config.AgentSettings;
import dev.sanityeval.support.config.HostPattern;
import dev.sanityeval.support.config.LaunchOverrides;
import dev.sanityeval.support.config.LoginSettings;
import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.config.ProviderSettings;
import dev.sanityeval.support.config.Secrets;
import dev.sanityeval.support.config.Settings;
import dev.sanityeval.support.errors.Notices;
import dev.sanityeval.support.errors.Problems;
import dev.sanityeval.support.io.Blake3;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.FileTree;
import dev.sanityeval.support.io.Json;
import dev.sanityeval.support.io.Redactor;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Puts together the parts of a program that was chosen, and checks each.
 *
 * @param missing takes what this machine lacks to run it
 */
public record CliAgentResolver(
    AgentSettings agent,
    AgentSelection selection,
    ModelRoute route,
    @Nullable MockScript mock,
    Problems missing) {
  /** What a CLI that insists on a model is told under {@code --mock}. */
  private static final String SCRIPTED_MODEL = "scripted";

  public ResolvedAgent check(
      Settings settings, ProcessEnvironment environment, Notices notices, Problems problems) {
    AgentCapabilities allowed = selection.capabilities();
    Optional<SubscriptionLogin> login =
        route
            .login()
            .flatMap(table ->
                missing.attempt(
                    () -> SubscriptionLogin.find(agent.name(), table, environment, notices)));
    McpServers servers =
        allowed.useMcpTools()
            ? problems
                .attempt(() -> McpServers.read(agent, environment, notices))
                .orElse(McpServers.NONE)
            : McpServers.NONE;
    FileTree skills =
        allowed.useSkills()
            ? problems.attempt(() -> Skills.read(environment, notices)).orElse(FileTree.EMPTY)
            : FileTree.EMPTY;
    LaunchOverrides overlay =
        (route.login().isPresent() ? agent.main().withoutPresetKeys() : agent.main())
            .under(route.overlay())
            .under(allowed.useMcpTools() ? servers.overlay() : agent.extras().withoutMcp())
            .under(allowed.allowWebTools() ? LaunchOverrides.EMPTY : agent.extras().withoutWeb())
            .under(login.map(SubscriptionLogin::overlay).orElse(LaunchOverrides.EMPTY));
    String model = model(overlay);
    checkValue("model", agent.modelFlag(), overlay.mentions(Placeholders.MODEL), model, problems);
    checkValue(
        "reasoning",
        agent.reasoningFlag(),
        overlay.mentions(Placeholders.REASONING),
        selection.reasoning(),
        problems);
    List<String> levels = agent.reasoningLevels();
    Optional.ofNullable(selection.reasoning())
        .filter(level -> !levels.isEmpty() && !levels.contains(level))
        .ifPresent(level ->
            problems.add(
                "--reasoning",
                "agent %s has no level \"%s\". It has %s; add a newer one to its reasoning_levels."
                    .formatted(agent.name(), level, String.join(", ", levels))));
    Map<String, String> values = new HashMap<>();
    Optional.ofNullable(model).ifPresent(name -> values.put(Placeholders.MODEL, name));
    Optional.ofNullable(selection.reasoning())
        .ifPresent(level -> values.put(Placeholders.REASONING, level));

    Optional<CliInstall> install =
        agent.command().isEmpty()
            ? Optional.empty()
            : missing.attempt(() ->
                settings.sandbox().needsEngine()
                    ? CliInstall.findIfPresent(agent, environment)
                    : CliInstall.find(agent, environment));
    Optional<AgentCredentials> access =
        missing.attempt(
            () -> AgentCredentials.resolve(agent, route, overlay, settings, mock, environment));
    warnOfWhatIsOutOfReach(settings, environment, notices);
    Redactor redactor = new Redactor(access.map(AgentCredentials::secrets).orElse(Set.of()));
    redactor.learn(servers.secrets());
    List<String> arguments = arguments(overlay, model);
    boolean gateway = mock != null || route.provider().isPresent();
    return new ResolvedAgent(
        selection,
        gateway ? ResolvedAgent.ModelAccess.GATEWAY : ResolvedAgent.ModelAccess.DIRECT,
        route
            .provider()
            .or(() -> Optional.ofNullable(agent.provider()).map(settings.providers()::get)),
        Optional.ofNullable(model).filter(_ -> gateway && mock == null),
        agent.timeoutSeconds(),
        arguments.contains(Placeholders.PROMPT),
        conditions(environment, skills),
        redactor,
        runtime ->
            CliAgent.start(
                new LaunchSpec(
                    agent,
                    allowed,
                    install.orElseThrow(),
                    arguments,
                    values,
                    access.orElseThrow(),
                    hosts(access.orElseThrow()),
                    login,
                    skills,
                    redactor,
                    access.orElseThrow().credentialsInside()
                        || login.isPresent()
                        || !servers.equals(McpServers.NONE)),
                runtime));
  }

  /** Left to choose, some presets would first ask a router, which a script cannot answer. */
  private @Nullable String model(LaunchOverrides overlay) {
    boolean wanted =
        overlay.mentions(Placeholders.MODEL)
            || (!agent.speaks().isEmpty() && !agent.modelFlag().flag().isEmpty());
    return route.model() == null && mock != null && wanted ? SCRIPTED_MODEL : route.model();
  }

  private void checkValue(
      String what,
      AgentSettings.Flag flag,
      boolean placeholder,
      @Nullable String value,
      Problems problems) {
    if (value == null) {
      if (placeholder) {
        problems.add(
            "--" + what, "is missing, and agent " + agent.name() + " has no default. Give one.");
      }
    } else if (flag.flag().isEmpty() && !placeholder) {
      problems.add(
          agent.place(),
          "agent %s has no %s_flag, so \"%s\" would not reach it. Add that key, or leave the %s out."
              .formatted(agent.name(), what, value, what));
    } else if (value.isBlank()) {
      problems.add("--" + what, "is empty. Give a value, or leave the flag out.");
    } else if (placeholder && !value.matches("[^\"'\\\\{}$\\p{Cc}]+")) {
      problems.add(
          "--" + what,
          "goes into the agent's settings, so it cannot hold quotes, braces, $ or a backslash.");
    }
  }

  private List<String> arguments(LaunchOverrides overlay, @Nullable String model) {
    List<String> before = new ArrayList<>();
    List<String> after = new ArrayList<>();
    (agent.modelFlag().afterArgs() ? after : before).addAll(agent.modelFlag().with(model));
    (agent.reasoningFlag().afterArgs() ? after : before)
        .addAll(agent.reasoningFlag().with(selection.reasoning()));
    return Stream.of(before, overlay.args(), after).flatMap(List::stream).toList();
  }

  private List<HostPattern> hosts(AgentCredentials access) {
    return Stream.of(
            agent.allowHosts(),
            access.hosts(),
            route.login().map(LoginSettings::hosts).orElse(List.of()))
        .flatMap(List::stream)
        .distinct()
        .toList();
  }

  /**
   * Secrets count by name only, and hosts not at all, so that a run which a bad key or a refused
   * host stopped can be resumed once that is mended.
   */
  private Map<ResumeCondition, String> conditions(ProcessEnvironment environment, FileTree skills) {
    Map<String, String> env = new TreeMap<>();
    agent
        .main()
        .env()
        .forEach((name, value) -> {
          boolean secret =
              Secrets.isSecretName(name)
                  || value.variables().stream().anyMatch(Secrets::isSecretName);
          env.put(
              name,
              secret ? "" : new Problems().attempt(() -> value.expand(environment)).orElse(""));
        });
    return Map.of(
        ResumeCondition.AGENT_COMMAND,
        Blake3.of(
            Json.compact(
                List.of(
                    FileOps.name(Path.of(agent.command())),
                    agent.main().args(),
                    agent.modelFlag(),
                    agent.reasoningFlag(),
                    agent.promptPrefix()))),
        ResumeCondition.AGENT_ENV,
        Blake3.of(Json.compact(env)),
        ResumeCondition.AGENT_FILES,
        Blake3.of(
            Json.compact(
                List.of(agent.main().files(), route.overlay().files(), route.overlay().args()))),
        ResumeCondition.AGENT_PROVIDER,
        route.provider().map(ProviderSettings::name).orElse("none"),
        ResumeCondition.AGENT_TIMEOUT,
        String.valueOf(agent.timeoutSeconds()),
        ResumeCondition.SKILLS,
        skills.hash());
  }

  private void warnOfWhatIsOutOfReach(
      Settings settings, ProcessEnvironment environment, Notices notices) {
    List<Path> shared =
        Stream.of(settings.sandbox().sharedReadonlyDirs(), settings.sandbox().sharedReadwriteDirs())
            .flatMap(List::stream)
            .map(environment.in(environment.home())::path)
            .toList();
    for (String argument : agent.main().args()) {
      Path file = environment.path(argument);
      if (Files.isRegularFile(file)
          && !file.startsWith("/usr")
          && shared.stream().noneMatch(file::startsWith)) {
        notices.warn(
            "%s is an argument of agent %s, but a sandbox does not see it. Make it the agent's command, or add it to sandbox.shared_readonly_dirs and name it by its full path"
                .formatted(file, agent.name()));
      }
    }
  }
}
