package dev.sanityeval.task;

import dev.sanityeval.config.Section;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A command that fetches dependencies once, with the network.
 *
 * @param inputs the only files that it sees, so that tasks can share it; null for all that an agent
 *     gets
 * @param outputs the files and folders of the workspace that are kept
 */
public record Setup(List<String> command, @Nullable List<String> inputs, List<String> outputs) {
  /** Reads a {@code [setup]} table, if there is one. */
  public static Optional<Setup> read(Section table) {
    if (!table.exists()) {
      return Optional.empty();
    }
    return Optional.of(
        new Setup(
            TaskReader.command(table),
            table.keys().contains("inputs") ? TaskReader.paths(table, "inputs") : null,
            TaskReader.paths(table, "outputs")));
  }
}
