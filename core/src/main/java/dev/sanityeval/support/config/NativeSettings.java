package dev.sanityeval.support.config;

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

  /** Used when the user has defined a CLI agent of their own under this name. */
  static final NativeSettings DEFAULT =
      new NativeSettings(null, null, null, null, DEFAULT_CONTEXT_WINDOW, null);

  static NativeSettings read(TomlSection table, Set<String> providers) {
    Optional<String> provider = ProviderSettings.readReference(table, providers);
    return new NativeSettings(
        table.text("model").orElse(null),
        table.text("reasoning").orElse(null),
        provider.filter(providers::contains).orElse(null),
        table.positiveInteger("default_timeout").orElse(null),
        table.integer("context_window", 2_048, 100_000_000).orElse(DEFAULT_CONTEXT_WINDOW),
        table.integer("max_output_tokens", 16, 10_000_000).orElse(null));
  }
}
