package dev.sanityeval.agent;

import dev.sanityeval.agent.cli.Placeholders;
import dev.sanityeval.gateway.server.TrustedCertificates;
import dev.sanityeval.gateway.server.Upstream;
import dev.sanityeval.support.config.AgentSettings;
import dev.sanityeval.support.config.EnvTemplate;
import dev.sanityeval.support.config.HostPattern;
import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.config.Protocol;
import dev.sanityeval.support.config.ProviderSettings;
import dev.sanityeval.support.config.Proxies;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Problems;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Map;
import java.util.Optional;

/** Finds a provider's address and key. Those in an agent's own {@code env} win. */
public final class UpstreamResolver {
  private UpstreamResolver() {}

  /**
   * @throws InputException for each that is missing or wrong
   */
  public static Upstream of(
      ProviderSettings provider, AgentSettings agent, ProcessEnvironment environment) {
    return of(provider, agent.main().env(), loginAdvice(agent), environment);
  }

  /** For the harness's own calls. */
  public static Upstream.Provider of(ProviderSettings provider, ProcessEnvironment environment) {
    return of(provider, Map.of(), "", environment);
  }

  private static Upstream.Provider of(
      ProviderSettings provider,
      Map<String, EnvTemplate> env,
      String advice,
      ProcessEnvironment environment) {
    Problems problems = new Problems();
    Optional<URI> url = problems.attempt(() -> address(provider, env, environment));
    url.ifPresent(address -> {
      boolean secure = address.getScheme().equals("https");
      problems.attempt(() ->
          new Proxies(environment)
              .toward(secure, address.getHost(), HostPattern.of(address).port()));
      if (secure) {
        problems.attempt(() -> TrustedCertificates.trusted(environment));
      }
    });
    Optional<String> source =
        provider.protocol().keyVariables().stream()
            .filter(name ->
                env.containsKey(name)
                    && !env.get(name).text().isEmpty()
                    && !env.get(name).text().contains(Placeholders.TOKEN))
            .findFirst();
    Optional<String> key =
        source
            .map(env::get)
            .or(() -> Optional.ofNullable(provider.apiKey()))
            .flatMap(
                template -> problems.attempt(() -> key(provider, template, advice, environment)));
    problems.throwIfAny();
    return new Upstream.Provider(
        provider,
        url.orElseThrow(),
        key.orElse(null),
        source.map(Protocol.BEARER_VARIABLE::equals).orElse(provider.bearer()));
  }

  public static URI address(
      ProviderSettings provider, Map<String, EnvTemplate> env, ProcessEnvironment environment) {
    EnvTemplate template =
        Optional.ofNullable(env.get(provider.protocol().urlVariable()))
            .filter(own -> !own.text().contains(Placeholders.GATEWAY))
            .orElse(provider.baseUrl());
    try {
      URI url = new URI(template.expand(environment).strip());
      if (url.getHost() != null
          && url.getQuery() == null
          && url.getFragment() == null
          && url.getPort() <= 0xffff
          && String.valueOf(url.getScheme()).matches("https?")) {
        return url;
      }
    } catch (URISyntaxException _) {
      // Reported below, like any other address that will not do.
    }
    throw new InputException(
        template.where() + ": the provider's address must look like https://example.com/api.");
  }

  private static String key(
      ProviderSettings provider,
      EnvTemplate template,
      String advice,
      ProcessEnvironment environment) {
    String key = new Problems().attempt(() -> template.expand(environment).strip()).orElse("");
    if (key.isEmpty()) {
      String source =
          template.variables().isEmpty() ? "its api_key" : String.join(", ", template.variables());
      throw new InputException(
          "provider %s has no key. Set %s%s, or try the agent without a model by --mock SCRIPT."
              .formatted(provider.name(), source, advice));
    }
    if (!key.matches("\\p{Graph}+")) {
      throw new InputException(
          "the key of provider "
              + provider.name()
              + " has a space or a non-ASCII character in it. Copy it again.");
    }
    return key;
  }

  public static String loginAdvice(AgentSettings agent) {
    return agent.login().isPresent()
        ? ", or share your " + agent.name() + " login by --use-login"
        : "";
  }
}
