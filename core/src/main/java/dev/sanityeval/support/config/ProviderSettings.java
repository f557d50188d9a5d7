package dev.sanityeval.support.config;

import dev.sanityeval.support.errors.Wording;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A {@code [providers.NAME]} table. A local server may need no key.
 *
 * @param bearer whether the key goes in Authorization even where the protocol has its own header
 * @param api the API to use for an agent that supports several
 * @param retries the retry limit for one call
 * @param silence the idle timeout: how long the provider may send nothing
 * @param maxParallel how many trials may use it at a time
 */
public record ProviderSettings(
    String name,
    Protocol protocol,
    EnvTemplate baseUrl,
    @Nullable EnvTemplate apiKey,
    boolean bearer,
    Optional<Api> api,
    int retries,
    Duration silence,
    Optional<Integer> maxParallel) {
  public static final int DEFAULT_RETRIES = 6;
  private static final int DEFAULT_IDLE_SECONDS = 600;

  static ProviderSettings read(String name, TomlSection table) {
    table.require("protocol");
    Protocol protocol = table.constant("protocol", Protocol.class).orElse(Protocol.ANTHROPIC);
    String url = table.requiredText("base_url");
    Optional<Api> api = table.constant("api", Api.class);
    if (api.filter(chosen -> chosen.protocol() != protocol).isPresent()) {
      table.problem(
          "api", "is not an API of protocol " + Wording.nameOf(protocol) + ". Leave it out.");
    }
    return new ProviderSettings(
        name,
        protocol,
        new EnvTemplate(url, table.where("base_url")),
        table
            .nonEmptyText("api_key")
            .map(key -> new EnvTemplate(key, table.where("api_key")))
            .orElse(null),
        table.flag("bearer").orElse(false),
        // Some of OpenAI's own models are served only by the Responses API.
        api.or(() ->
            Optional.of(Api.RESPONSES).filter(_ -> url.startsWith("https://api.openai.com/"))),
        table.integer("retries", 0, 100).orElse(DEFAULT_RETRIES),
        Duration.ofSeconds(table.integer("idle_timeout", 1, 3600).orElse(DEFAULT_IDLE_SECONDS)),
        table.positiveInteger("max_parallel"));
  }

  /** Reads an agent's {@code provider} key, and reports a name that is not defined. */
  static Optional<String> readReference(TomlSection agent, Set<String> defined) {
    Optional<String> name = agent.nonEmptyText("provider");
    if (name.isPresent() && !defined.contains(name.get())) {
      agent.problem("provider", "names no provider. " + Wording.suggest(name.get(), defined));
    }
    return name;
  }
}
