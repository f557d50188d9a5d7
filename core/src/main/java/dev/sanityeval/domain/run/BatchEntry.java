package dev.sanityeval.domain.run;

import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.config.TomlSection;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One {@code [[runs]]} table of a batch file, with the file's {@code [defaults]}. As in
 * SanityHarness's files, an empty text or a zero means that a key is not set.
 *
 * @param environment resolves a relative path from the batch file's folder
 */
public record BatchEntry(TomlSection run, TomlSection defaults, ProcessEnvironment environment) {
  /** A key that only the run may have. */
  public @Nullable String runText(String key) {
    return text(run, key).orElse(null);
  }

  /** A key that only the defaults may have. */
  public @Nullable String defaultText(String key) {
    return text(defaults, key).orElse(null);
  }

  @Nullable Integer defaultNumber(String key) {
    return number(defaults, key).orElse(null);
  }

  boolean defaultFlag(String key) {
    return defaults.flag(key).orElse(false);
  }

  /** The run's value, or else the default. Both are read, so that both are validated. */
  @Nullable String text(String key) {
    return text(run, key).orElse(defaultText(key));
  }

  /** The run's value, or else the default. */
  public @Nullable Integer number(String key) {
    return number(run, key).orElse(defaultNumber(key));
  }

  private static Optional<String> text(TomlSection table, String key) {
    return table.text(key).map(String::strip).filter(text -> !text.isEmpty());
  }

  private static Optional<Integer> number(TomlSection table, String key) {
    return table.integer(key, 0, Integer.MAX_VALUE).filter(number -> number > 0);
  }
}
