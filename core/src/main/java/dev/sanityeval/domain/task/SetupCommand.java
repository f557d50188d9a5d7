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
 * @param sharedBy the files that decide what it fetches, such as a lock file; null for its inputs
 * @param outputs the files and folders of the workspace that are kept
 */
public record SetupCommand(
    List<String> command,
    @Nullable List<String> inputs,
    @Nullable List<String> sharedBy,
    List<String> outputs) {
  /** Reads a {@code [setup]} table, if there is one. */
  public static Optional<SetupCommand> read(TomlSection table) {
    if (!table.exists()) {
      return Optional.empty();
    }
    List<String> command = TaskReader.command(table);
    var inputs = table.keys().contains("inputs") ? TaskReader.paths(table, "inputs") : null;
    var sharedBy = table.keys().contains("shared_by") ? TaskReader.paths(table, "shared_by") : null;
    return Optional.of(
        new SetupCommand(command, inputs, sharedBy, TaskReader.paths(table, "outputs")));
  }
}
