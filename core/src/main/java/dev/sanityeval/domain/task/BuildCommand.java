package dev.sanityeval.domain.task;

import dev.sanityeval.support.config.TomlSection;
import java.util.List;
import java.util.Optional;

/**
 * A command that builds a task's untouched workspace once, with no network, so that every sandbox
 * starts with a warm build cache.
 *
 * @param outputs the new files of the workspace that are kept
 */
public record BuildCommand(List<String> command, PathPatterns outputs) {
  /** Reads a {@code [build]} table, if there is one. */
  static Optional<BuildCommand> read(TomlSection table) {
    return table.exists()
        ? Optional.of(
            new BuildCommand(TaskReader.command(table), PathPatterns.read(table, "outputs")))
        : Optional.empty();
  }
}
