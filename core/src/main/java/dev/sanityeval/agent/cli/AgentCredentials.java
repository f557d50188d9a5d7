package dev.sanityeval.agent.cli;

import dev.sanityeval.agent.UpstreamResolver;
import dev.sanityeval.gateway.llm.MockScript;
import dev.sanityeval.gateway.server.Upstream;
import dev.sanityeval.support.config.AgentSettings;
import dev.sanityeval.support.config.EnvTemplate;
import dev.sanityeval.support.config.HostPattern;
import dev.sanityeval.support.config.LaunchOverrides;
import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.config.Protocol;
import dev.sanityeval.support.config.ProviderSettings;
import dev.sanityeval.support.config.Secrets;
import dev.sanityeval.support.config.Settings;
import dev.sanityeval.support.config.SettingsLoader;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Problems;
import dev.sanityeval.support.io.Json;
import dev.sanityeval.support.io.Redactor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which secrets stay outside an agent's sandbox, and which variables and files go in.
 *
 * @param variables with a placeholder wherever the trial's token goes
 * @param files for the fresh HOME, likewise
 * @param secrets every value that must stay out of the results
 * @param hosts those of the providers whose own keys go in
 */
record AgentCredentials(
    Optional<Upstream> upstream,
    Map<String, String> variables,
    Map<String, String> files,
    Set<String> secrets,
    boolean credentialsInside,
    List<HostPattern> hosts) {
  /** Settings have short values and plain words under such names too, such as a kind of login. */
  private static final int MIN_SECRET_IN_A_FILE_LENGTH = 16;

  /**
   * @throws InputException naming each variable or provider setting that is missing or wrong
   */
  static AgentCredentials resolve(
      AgentSettings agent,
      ModelRoute route,
      LaunchOverrides overlay,
      Settings settings,
      @Nullable MockScript mock,
      ProcessEnvironment environment) {
    Problems problems = new Problems();
    Optional<Upstream> upstream =
        mock != null
            ? Optional.of(new Upstream.Scripted(mock))
            : route
                .provider()
                .flatMap(provider ->
                    problems.attempt(() -> UpstreamResolver.of(provider, agent, environment)));
    boolean gateway = mock != null || route.provider().isPresent();
    Map<String, ProviderSettings> keys = new HashMap<>();
    Map<String, String> readable = new HashMap<>(environment.variables());
    for (ProviderSettings provider : settings.providers().values()) {
      EnvTemplate key = provider.apiKey();
      if (key != null) {
        new Problems()
            .attempt(() -> key.expand(environment).strip())
            .ifPresent(value -> keys.put(value, provider));
        if (gateway) {
          // The token stands in for the variable, whether or not it is set.
          key.variables().forEach(name -> readable.put(name, Placeholders.TOKEN));
        }
      }
    }
    if (upstream.orElse(null) instanceof Upstream.Provider provider && provider.key() != null) {
      keys.put(provider.key(), provider.settings());
    }
    keys.remove("");

    Map<String, EnvTemplate> templates = new TreeMap<>(overlay.env());
    if (gateway) {
      route
          .provider()
          .map(provider -> List.of(provider.protocol()))
          .orElse(List.of(Protocol.values()))
          .forEach(protocol -> {
            protocol
                .keyVariables()
                .forEach(name ->
                    templates.computeIfPresent(
                        name, (_, old) -> new EnvTemplate(Placeholders.TOKEN, old.where())));
            protocol
                .clientVariables(Placeholders.GATEWAY, Placeholders.TOKEN)
                .forEach((name, value) -> templates.put(name, new EnvTemplate(value, "")));
          });
    }
    ProcessEnvironment inside = new ProcessEnvironment(readable, environment.workingDir());
    Map<String, String> variables = new TreeMap<>();
    Set<String> given = new HashSet<>();
    List<HostPattern> hosts = new ArrayList<>();
    UnaryOperator<String> withoutKeys =
        text -> {
          String value = text;
          for (Map.Entry<String, ProviderSettings> key : keys.entrySet()) {
            boolean holdsKey =
                key.getKey().length() >= Redactor.MIN_SECRET_LENGTH
                    ? value.contains(key.getKey())
                    : value.equals(key.getKey());
            if (holdsKey && gateway) {
              value = value.replace(key.getKey(), Placeholders.TOKEN);
            } else if (holdsKey) {
              problems
                  .attempt(() ->
                      UpstreamResolver.address(key.getValue(), agent.main().env(), environment))
                  .map(HostPattern::of)
                  .ifPresent(hosts::add);
              given.add(key.getKey());
            }
          }
          return value;
        };
    Map<String, String> files = new TreeMap<>(overlay.files());
    files.replaceAll((_, text) -> withoutKeys.apply(text));
    files.values().stream()
        .flatMap(text -> Json.parseSettings(text).stream())
        .flatMap(json -> Secrets.within("", json))
        .filter(value ->
            value.length() >= MIN_SECRET_IN_A_FILE_LENGTH && !value.matches(".*\\{.*|[a-z-]+"))
        .forEach(given::add);
    templates.forEach((name, template) -> {
      String value =
          withoutKeys.apply(problems.attempt(() -> expand(template, inside, agent)).orElse(""));
      variables.put(name, value);
      if (!value.contains(Placeholders.TOKEN)
          && value.length() >= Redactor.MIN_SECRET_LENGTH
          && isSecret(name, template)) {
        given.add(value);
        template.variables().forEach(variable -> environment.get(variable).ifPresent(given::add));
      }
    });
    problems.throwIfAny();
    return new AgentCredentials(
        upstream,
        variables,
        files,
        Stream.concat(keys.keySet().stream(), given.stream()).collect(Collectors.toSet()),
        !given.isEmpty(),
        hosts);
  }

  /** A preset's own variables are its keys. */
  private static String expand(
      EnvTemplate template, ProcessEnvironment environment, AgentSettings agent) {
    List<String> unset =
        template.variables().stream().filter(name -> environment.get(name).isEmpty()).toList();
    if (template.where().equals(SettingsLoader.PRESET) && !unset.isEmpty()) {
      throw new InputException(
          "agent %s has no key. Set %s%s."
              .formatted(
                  agent.name(), String.join(", ", unset), UpstreamResolver.loginAdvice(agent)));
    }
    return template.expand(environment);
  }

  /** Whatever comes from the user's environment is treated as a secret, under any name. */
  private static boolean isSecret(String name, EnvTemplate template) {
    return Secrets.isSecretName(name) || !template.variables().isEmpty();
  }

  @Override
  public String toString() {
    return "access with " + variables.keySet();
  }
}
