package dev.sanityeval.authoring.practice;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.eval.store.Journal;
import dev.sanityeval.eval.store.RunStore;
import dev.sanityeval.support.config.Settings;
import dev.sanityeval.support.errors.Problems;
import dev.sanityeval.support.io.FileOps;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** Finds folders that the harness made, by what they hold and never by their names alone. */
public record CleanupFinder(CommandContext context, Settings settings) {

  /** Those that {@code init} made directly in the working folder. */
  public List<Path> workspaces() throws IOException {
    Path here = context.environment().workingDir();
    return folders(here, folder -> Files.isRegularFile(folder.resolve(PracticeWorkspaces.MARK)));
  }

  public List<Path> sessions() throws IOException {
    return folders(
        settings.sessionDir(),
        folder ->
            new Problems()
                .attempt(() ->
                    RunStore.readSession(folder.resolve(SessionResult.FILE), SessionResult.class))
                .filter(result -> result.id().equals(FileOps.name(folder)))
                .isPresent());
  }

  /** The runs under eval-results, except any that is running. */
  public List<Path> runs() throws IOException {
    List<Path> runs = new ArrayList<>();
    Path results = context.environment().path(CommandContext.RESULTS_FOLDER);
    for (Path folder : folders(results, CleanupFinder::isRunOrPlan)) {
      boolean running = false;
      for (Path run : RunStore.runFolders(folder)) {
        Path journal = run.resolve(Journal.FILE);
        running |= Files.exists(journal) && Journal.isInUse(journal);
      }
      if (running) {
        String shown = context.environment().show(folder);
        context.notices().info("Keeping " + shown + ", which is running");
      } else {
        runs.add(folder);
      }
    }
    return runs;
  }

  /**
   * Toolchains, warm caches and dependencies, which are fetched again when they are next needed.
   */
  public List<Path> cache() {
    return context.cache(settings).ownFolders();
  }

  private static boolean isRunOrPlan(Path folder) {
    return new Problems().attempt(() -> RunStore.readConfig(folder)).isPresent()
        || (RunStore.isPlan(folder)
            && new Problems().attempt(() -> RunStore.runFolders(folder)).isPresent());
  }

  private static List<Path> folders(Path parent, Predicate<Path> ours) throws IOException {
    return FileOps.children(parent).stream()
        .filter(path -> Files.isDirectory(path, NOFOLLOW_LINKS))
        .filter(ours)
        .toList();
  }
}
