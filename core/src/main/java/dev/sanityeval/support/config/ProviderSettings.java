package dev.sanityeval.support.config;

import dev.sanityeval.support.errors.Wording;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A {@code [providers.NAME]} table. A local server may need no key.
 *
 * @param bearer whether the key goes in Authorization even where the protocol has its own header
 * @param api the one that an agent with a choice uses
 * @param retries of one call
 * @param silence the longest that the provider may send nothing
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
  private static final int DEFAULT_SILENCE_SECONDS = 600;

  static ProviderSettings read(String name, TomlSection table) {
    table.require("protocol");
    Protocol protocol = table.constant("protocol", Protocol.class).orElse(Protocol.ANTHROPIC);
    String url = table.requiredText("base_url");
    Optional<Api> api = table.constant("api", Api.class);
    if (api.filter(chosen -> chosen.protocol() != protocol).isPresent()) {
      table.problem("api", "is no API of protocol " + Wording.nameOf(protocol) + ". Leave it out.");
    }
    return new ProviderSettings(
        name,
        protocol,
        new EnvTemplate(url, table.where("base_url")),
        table
            .text("api_key")
            .filter(key -> !key.isEmpty())
            .map(key -> new EnvTemplate(key, table.where("api_key")))
            .orElse(null),
        table.flag("bearer").orElse(false),
        // Some of OpenAI's own models answer nowhere else.
        api.or(() ->
            Optional.of(Api.RESPONSES).filter(_ -> url.startsWith("https://api.openai.com/"))),
        table.integer("retries", 0, 100).orElse(DEFAULT_RETRIES),
        Duration.ofSeconds(table.integer("idle_timeout", 1, 3600).orElse(DEFAULT_SILENCE_SECONDS)),
        table.positiveInteger("max_parallel"));
  }
}
