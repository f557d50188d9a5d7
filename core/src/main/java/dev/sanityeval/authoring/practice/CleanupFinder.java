package dev.sanityeval.authoring.practice;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.sanityeval.domain.run.RunConfig;
import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.eval.store.Journal;
import dev.sanityeval.eval.store.RunStore;
import dev.sanityeval.support.config.Settings;
import dev.sanityeval.support.errors.Problems;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** Finds folders that the harness made, by what they hold and never by their names alone. */
public final class CleanupFinder {
  private final CommandContext context;
  private final Settings settings;

  public CleanupFinder(CommandContext context) {
    this.context = context;
    this.settings = context.settings();
  }

  /** Those that {@code init} made directly in the working folder. */
  public List<Path> workspaces() throws IOException {
    return folders(
        context.environment().workingDir(),
        f -> Files.isRegularFile(f.resolve(PracticeWorkspaces.MARK)));
  }

  public List<Path> sessions() throws IOException {
    return folders(
        settings.sessionDir(),
        folder ->
            read(folder.resolve(SessionResult.FILE), SessionResult.class)
                .filter(result -> result.id().equals(FileOps.name(folder)))
                .isPresent());
  }

  /** The runs under eval-results, but for any that is running. */
  public List<Path> runs() throws IOException {
    List<Path> runs = new ArrayList<>();
    Path results = context.environment().path(CommandContext.RESULTS_FOLDER);
    for (Path folder :
        folders(
            results,
            f ->
                read(f.resolve(RunConfig.FILE), RunConfig.class).isPresent()
                    || (RunStore.isPlan(f)
                        && new Problems().attempt(() -> RunStore.runFolders(f)).isPresent()))) {
      boolean running = false;
      for (Path run : RunStore.runFolders(folder)) {
        Path journal = run.resolve(Journal.FILE);
        running |= Files.exists(journal) && Journal.isInUse(journal);
      }
      if (running) {
        context
            .notices()
            .info("Keeping " + context.environment().show(folder) + ", which is running");
      } else {
        runs.add(folder);
      }
    }
    return runs;
  }

  /** Toolchains, warm caches and dependencies, which come back when they are next needed. */
  public List<Path> cache() {
    return context.cache(settings).ownFolders();
  }

  private static List<Path> folders(Path parent, Predicate<Path> ours) throws IOException {
    return FileOps.children(parent).stream()
        .filter(path -> Files.isDirectory(path, NOFOLLOW_LINKS))
        .filter(ours)
        .toList();
  }

  private static <T> Optional<T> read(Path file, Class<T> type) {
    return Files.isRegularFile(file)
        ? new Problems().attempt(() -> Json.read(file, type))
        : Optional.empty();
  }
}
