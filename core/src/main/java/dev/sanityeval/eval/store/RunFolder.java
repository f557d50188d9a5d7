package dev.sanityeval.eval.store;

import dev.sanityeval.domain.run.RunConfig;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.io.DurableFiles;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.Json;
import dev.sanityeval.support.process.ShellQuoting;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** A run's folder, locked by this process. */
public record RunFolder(Path path, RunConfig config, Journal journal) implements Closeable {
  /** Why a new run cannot go into this folder, if it cannot. */
  public static Optional<String> objection(Path path) throws IOException {
    if (Files.exists(path.resolve(RunConfig.FILE)) || RunStore.isPlan(path)) {
      return Optional.of(
          "%s holds another run. Choose a new folder, or continue that run with --resume %s."
              .formatted(path, ShellQuoting.quote(path.toString())));
    }
    // A crash at the very start leaves an empty journal and perhaps half a configuration.
    boolean occupied =
        FileOps.children(path).stream()
            .anyMatch(file ->
                !(file.endsWith(Journal.FILE) && file.toFile().length() == 0)
                    && !file.endsWith("." + RunConfig.FILE + ".partial"));
    return occupied || Files.isRegularFile(path)
        ? Optional.of(path + " is not an empty folder. Choose a new one.")
        : Optional.empty();
  }

  /** Creates a folder that no other run has, even one that started in the same second. */
  public static Path claim(Path parent, String name) throws IOException {
    Files.createDirectories(parent);
    for (int n = 1; ; n++) {
      try {
        return Files.createDirectory(parent.resolve(n == 1 ? name : name + "-" + n));
      } catch (FileAlreadyExistsException _) {
        // Taken; try the next.
      }
    }
  }

  static RunFolder create(Path path, RunConfig config) throws IOException {
    Journal journal = Journal.open(Files.createDirectories(path).resolve(Journal.FILE));
    try {
      Optional<String> objection = objection(path);
      if (objection.isPresent()) {
        throw new InputException("--output: " + objection.get());
      }
      DurableFiles.write(path.resolve(RunConfig.FILE), Json.pretty(config));
      DurableFiles.sync(path);
      return new RunFolder(path, config, journal);
    } catch (IOException | RuntimeException e) {
      journal.close();
      throw e;
    }
  }

  static RunFolder reopen(Path path) throws IOException {
    RunConfig config = RunStore.readConfig(path);
    Journal journal = Journal.open(path.resolve(Journal.FILE));
    try {
      OpenTries.recover(path, journal);
      return new RunFolder(path, config, journal);
    } catch (IOException | RuntimeException e) {
      journal.close();
      throw e;
    }
  }

  RunRecord record() throws IOException {
    return new RunRecord(FileOps.real(path), config, journal.entries(), journal.hash());
  }

  @Override
  public void close() throws IOException {
    try (journal) {
      OpenTries.recover(path, journal);
    }
  }
}
