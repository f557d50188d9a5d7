package dev.sanityeval.domain.task;

import dev.sanityeval.support.config.TomlSection;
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
public record SetupCommand(
    List<String> command, @Nullable List<String> inputs, List<String> outputs) {
  /** Reads a {@code [setup]} table, if there is one. */
  public static Optional<SetupCommand> read(TomlSection table) {
    if (!table.exists()) {
      return Optional.empty();
    }
    List<String> command = TaskReader.command(table);
    var inputs = table.keys().contains("inputs") ? TaskReader.paths(table, "inputs") : null;
    return Optional.of(new SetupCommand(command, inputs, TaskReader.paths(table, "outputs")));
  }
}
