package dev.sanityeval.agent.cli;

import static java.util.stream.Collectors.joining;

import dev.sanityeval.agent.AgentSelection;
import dev.sanityeval.support.config.AgentSettings;
import dev.sanityeval.support.config.Api;
import dev.sanityeval.support.config.LaunchOverrides;
import dev.sanityeval.support.config.LoginSettings;
import dev.sanityeval.support.config.ProviderSettings;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Wording;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The way that an agent takes to its model.
 *
 * @param provider the one behind the gateway, if it has one
 * @param overlay what sets the agent up for this way
 * @param model the name that the agent and the provider get
 */
public record ModelRoute(
    Optional<ProviderSettings> provider,
    Optional<LoginSettings> login,
    LaunchOverrides overlay,
    @Nullable String model) {
  /**
   * @throws InputException if the agent cannot go the way that was asked for
   */
  public static ModelRoute choose(
      AgentSettings agent,
      AgentSelection selection,
      Map<String, ProviderSettings> providers,
      boolean mock) {
    String model = selection.model();
    if (agent.direct() && (mock || selection.provider() != null)) {
      throw new InputException(
          "agent %s talks only to its maker's service, so %s cannot apply to it. Choose another agent."
              .formatted(agent.name(), mock ? "--mock" : "--provider"));
    }
    if (selection.capabilities().useLogin()) {
      LoginSettings login =
          agent
              .login()
              .orElseThrow(() ->
                  new InputException(
                      "--use-login: agent " + agent.name() + " has no [login] table. Use a key."));
      if (selection.provider() != null) {
        throw new InputException(
            "--provider", "a login goes to the agent's own maker. Leave out one of the two.");
      }
      return new ModelRoute(Optional.empty(), Optional.of(login), login.overlay(), model);
    }
    String name = selection.provider() != null ? selection.provider() : agent.provider();
    // Some CLIs name a model by its provider. A relay's own names may have a slash too.
    if (model != null
        && model.contains("/")
        && selection.provider() == null
        && agent.providerIsPresets()
        && hasSeveralProtocols(agent)) {
      name = model.substring(0, model.indexOf('/'));
      model = model.substring(name.length() + 1);
    }
    // An unknown provider in the configuration has been reported already.
    if (name == null || (name.equals(agent.provider()) && !providers.containsKey(name))) {
      return new ModelRoute(Optional.empty(), Optional.empty(), LaunchOverrides.EMPTY, model);
    }
    ProviderSettings provider = providers.get(name);
    if (provider == null) {
      throw new InputException(
          selection.provider() != null ? "--provider" : "--model",
          selection.provider() != null
              ? "\"%s\" names no provider. %s"
                  .formatted(name, Wording.suggest(name, providers.keySet()))
              : "\"%s\" is read as a provider, and there is none. %s Define it under [providers], or name one by --provider."
                  .formatted(name, Wording.suggest(name, providers.keySet())));
    }
    return new ModelRoute(Optional.of(provider), Optional.empty(), overlay(agent, provider), model);
  }

  private static boolean hasSeveralProtocols(AgentSettings agent) {
    return agent.speaks().keySet().stream().map(Api::protocol).distinct().count() > 1;
  }

  private static LaunchOverrides overlay(AgentSettings agent, ProviderSettings provider) {
    if (agent.speaks().isEmpty()) {
      return LaunchOverrides.EMPTY;
    }
    return Stream.concat(provider.api().stream(), Stream.of(Api.values()))
        .filter(api -> api.protocol() == provider.protocol())
        .flatMap(api -> Stream.ofNullable(agent.speaks().get(api)))
        .findFirst()
        .orElseThrow(() ->
            new InputException(
                "agent %s cannot speak %s, the protocol of provider %s. It speaks %s."
                    .formatted(
                        agent.name(),
                        Wording.nameOf(provider.protocol()),
                        provider.name(),
                        agent.speaks().keySet().stream()
                            .map(api -> Wording.nameOf(api.protocol()))
                            .distinct()
                            .collect(joining(", ")))));
  }
}
