package dev.sanityeval.agent;

import static java.util.stream.Collectors.joining;

import dev.sanityeval.config.AgentSettings;
import dev.sanityeval.config.Api;
import dev.sanityeval.config.LoginSettings;
import dev.sanityeval.config.Overlay;
import dev.sanityeval.config.ProviderSettings;
import dev.sanityeval.problem.InputException;
import dev.sanityeval.problem.Wording;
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
record Route(
    Optional<ProviderSettings> provider,
    Optional<LoginSettings> login,
    Overlay overlay,
    @Nullable String model) {
  /**
   * @throws InputException if the agent cannot go the way that was asked for
   */
  static Route choose(
      AgentSettings agent, Choice choice, Map<String, ProviderSettings> providers, boolean mock) {
    String model = choice.model();
    if (agent.direct() && (mock || choice.provider() != null)) {
      throw new InputException(
          "agent %s talks only to its maker's service, so %s cannot apply to it. Choose another agent."
              .formatted(agent.name(), mock ? "--mock" : "--provider"));
    }
    if (choice.allowances().useLogin()) {
      LoginSettings login =
          agent
              .login()
              .orElseThrow(() ->
                  new InputException(
                      "--use-login: agent " + agent.name() + " has no [login] table. Use a key."));
      if (choice.provider() != null) {
        throw new InputException(
            "--provider: a login goes to the agent's own maker. Leave out one of the two.");
      }
      return new Route(Optional.empty(), Optional.of(login), login.overlay(), model);
    }
    String name = choice.provider() != null ? choice.provider() : agent.provider();
    // Some CLIs name a model by its provider. A relay's own names may have a slash too.
    if (model != null
        && model.contains("/")
        && choice.provider() == null
        && agent.providerIsPresets()
        && hasSeveralProtocols(agent)) {
      name = model.substring(0, model.indexOf('/'));
      model = model.substring(name.length() + 1);
    }
    // An unknown provider in the configuration has been reported already.
    if (name == null || (name.equals(agent.provider()) && !providers.containsKey(name))) {
      return new Route(Optional.empty(), Optional.empty(), Overlay.EMPTY, model);
    }
    ProviderSettings provider = providers.get(name);
    if (provider == null) {
      throw new InputException(
          choice.provider() != null
              ? "--provider: \"%s\" names no provider. %s"
                  .formatted(name, Wording.suggest(name, providers.keySet()))
              : "--model: \"%s\" is read as a provider, and there is none. %s Define it under [providers], or name one by --provider."
                  .formatted(name, Wording.suggest(name, providers.keySet())));
    }
    return new Route(Optional.of(provider), Optional.empty(), overlay(agent, provider), model);
  }

  private static boolean hasSeveralProtocols(AgentSettings agent) {
    return agent.speaks().keySet().stream().map(Api::protocol).distinct().count() > 1;
  }

  private static Overlay overlay(AgentSettings agent, ProviderSettings provider) {
    if (agent.speaks().isEmpty()) {
      return Overlay.EMPTY;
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
