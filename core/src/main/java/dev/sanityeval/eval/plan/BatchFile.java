package dev.sanityeval.eval.plan;

import static java.util.Objects.requireNonNull;

import dev.sanityeval.domain.run.BatchEntry;
import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.config.TomlFile;
import dev.sanityeval.support.config.TomlSection;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Problems;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A plan in TOML: {@code [defaults]}, and one {@code [[runs]]} table for each agent. Each group of
 * {@link RunOptions} reads its own keys.
 */
public final class BatchFile {
  /** An error about one of these flags names the key instead, if a batch file gave the value. */
  static final Map<String, String> KEYS_BY_FLAG =
      Stream.of("agent", "model", "reasoning", "provider", "tier", "language", "difficulty")
          .collect(Collectors.toUnmodifiableMap("--"::concat, key -> key));

  private BatchFile() {}

  /**
   * @param flags the command line's options, which win over the file's
   * @throws InputException if the file is not TOML, or names no run
   */
  public static List<RunRequest> read(
      Path file,
      ProcessEnvironment environment,
      RunOptions flags,
      @Nullable Integer repeatFlag,
      Problems problems) {
    String name = environment.show(file);
    TomlSection root = TomlSection.root(List.of(TomlFile.read(file, name)), problems);
    TomlSection defaults = root.table("defaults");
    List<RunRequest> requests = new ArrayList<>();
    for (TomlSection run : root.tables("runs")) {
      BatchEntry entry =
          new BatchEntry(run, defaults, environment.in(requireNonNull(file.getParent())));
      RunOptions options = flags.over(RunOptions.read(entry));
      Integer repeats = entry.number("repeat");
      requests.add(
          new RunRequest(
              options,
              repeatFlag != null ? repeatFlag : repeats,
              new RunRequest.BatchSource(file, run.where("agent"))));
    }
    if (requests.isEmpty()) {
      throw new InputException(
          name + ": names no run. Add [[runs]] with agent = \"NAME\" for each agent.");
    }
    root.rejectUnknownKeys();
    return requests;
  }
}
