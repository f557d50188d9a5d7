package dev.sanityeval.agent;

import dev.sanityeval.agent.cli.Placeholders;
import dev.sanityeval.gateway.server.TrustedCertificates;
import dev.sanityeval.gateway.server.Upstream;
import dev.sanityeval.support.config.Api;
import dev.sanityeval.support.config.EnvTemplate;
import dev.sanityeval.support.config.HostPattern;
import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.config.Protocol;
import dev.sanityeval.support.config.ProviderSettings;
import dev.sanityeval.support.config.Proxies;
import dev.sanityeval.support.config.Settings;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Problems;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds a provider's address and key.
 *
 * @param env an agent's own variables, which win over the provider's settings
 */
public record UpstreamResolver(
    ProviderSettings provider, Map<String, EnvTemplate> env, ProcessEnvironment environment) {
  /** Ends the error about a missing key, where a script could answer in the model's place. */
  public static final String OR_MOCK = ", or try the agent without a model by --mock SCRIPT";

  /** The providers whose keys are set, by key. */
  public static Map<String, ProviderSettings> keys(
      Settings settings, ProcessEnvironment environment) {
    Map<String, ProviderSettings> keys = new HashMap<>();
    for (ProviderSettings provider : settings.providers().values()) {
      keys.put(expandKey(provider.apiKey(), environment), provider);
    }
    keys.remove("");
    return keys;
  }

  /** Empty if there is no key, or a variable in it is not set. */
  private static String expandKey(@Nullable EnvTemplate key, ProcessEnvironment environment) {
    return key == null
        ? ""
        : new Problems().attempt(() -> key.expand(environment).strip()).orElse("");
  }

  /** The APIs of a provider's protocol, with the configured one first. */
  public static Stream<Api> apis(ProviderSettings provider) {
    return Stream.concat(provider.api().stream(), Stream.of(Api.values()))
        .filter(api -> api.protocol() == provider.protocol());
  }

  /** For the harness's own calls. */
  public static Upstream.Provider of(
      ProviderSettings provider, ProcessEnvironment environment, String advice) {
    return new UpstreamResolver(provider, Map.of(), environment).resolve(advice);
  }

  /**
   * @param advice follows "Set VARIABLE" in the error about a missing key
   * @throws InputException if the address or the key is missing or invalid
   */
  public Upstream.Provider resolve(String advice) {
    Problems problems = new Problems();
    Optional<URI> url = problems.attempt(this::address);
    url.ifPresent(address -> {
      boolean secure = address.getScheme().equals("https");
      int port = HostPattern.of(address).port();
      problems.attempt(() -> new Proxies(environment).proxyFor(secure, address.getHost(), port));
      if (secure) {
        problems.attempt(() -> TrustedCertificates.trusted(environment));
      }
    });
    Optional<String> source =
        provider.protocol().keyVariables().stream()
            .filter(name -> env.containsKey(name) && isOwnKey(env.get(name).text()))
            .findFirst();
    EnvTemplate template = source.map(env::get).orElse(provider.apiKey());
    Optional<String> key =
        template == null ? Optional.empty() : problems.attempt(() -> key(template, advice));
    problems.throwIfAny();
    boolean bearer = source.map(Protocol.BEARER_VARIABLE::equals).orElse(provider.bearer());
    return new Upstream.Provider(provider, url.orElseThrow(), key.orElse(null), bearer);
  }

  private static boolean isOwnKey(String text) {
    return !text.isEmpty() && !text.contains(Placeholders.TOKEN);
  }

  public URI address() {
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
      // Reported below, like any other invalid address.
    }
    throw new InputException(
        template.where() + ": the provider's address must look like https://example.com/api.");
  }

  private String key(EnvTemplate template, String advice) {
    String key = expandKey(template, environment);
    if (key.isEmpty()) {
      String source =
          template.variables().isEmpty() ? "its api_key" : String.join(", ", template.variables());
      throw new InputException(
          "provider %s has no key. Set %s%s.".formatted(provider.name(), source, advice));
    }
    if (!key.matches("\\p{Graph}+")) {
      throw new InputException(
          "the key of provider %s has a space or a non-ASCII character in it. Copy it again."
              .formatted(provider.name()));
    }
    return key;
  }
}
