package dev.sanityeval.support.config;

import dev.sanityeval.support.errors.Wording;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The {@code [agents.native]} table. docs/native.md describes each key.
 *
 * @param contextWindow in tokens
 */
public record NativeSettings(
    @Nullable String model,
    @Nullable String reasoning,
    @Nullable String provider,
    @Nullable Integer timeoutSeconds,
    int contextWindow,
    @Nullable Integer maxOutputTokens) {
  public static final String NAME = "native";

  private static final int DEFAULT_CONTEXT_WINDOW = 200_000;

  /** For a user who has given the name to a program of their own. */
  static final NativeSettings DEFAULT =
      new NativeSettings(null, null, null, null, DEFAULT_CONTEXT_WINDOW, null);

  static NativeSettings read(TomlSection table, Set<String> providers) {
    Optional<String> provider = table.text("provider").filter(text -> !text.isEmpty());
    provider
        .filter(text -> !providers.contains(text))
        .ifPresent(text ->
            table.problem("provider", "names no provider. " + Wording.suggest(text, providers)));
    return new NativeSettings(
        table.text("model").orElse(null),
        table.text("reasoning").orElse(null),
        provider.filter(providers::contains).orElse(null),
        table.positiveInteger("default_timeout").orElse(null),
        table.integer("context_window", 2_048, 100_000_000).orElse(DEFAULT_CONTEXT_WINDOW),
        table.integer("max_output_tokens", 16, 10_000_000).orElse(null));
  }
}
