package dev.sanityeval.gateway.llm;

import dev.sanityeval.support.config.Api;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A model and its settings. Null means the provider's default.
 *
 * @param reasoning a level, or a number of tokens
 */
public record ModelOptions(
    Api api, String model, @Nullable String reasoning, @Nullable Integer maxOutputTokens) {
  /** The level that turns reasoning off. */
  static final String NO_REASONING = "none";

  public Optional<Integer> reasoningTokens() {
    return Optional.ofNullable(reasoning)
        .filter(text -> text.matches("\\d{1,7}"))
        .map(Integer::valueOf);
  }
}
