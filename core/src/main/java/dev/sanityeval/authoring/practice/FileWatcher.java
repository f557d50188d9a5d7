package dev.sanityeval.authoring.practice;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.process.CancelledException;
import dev.sanityeval.support.process.Processes;
import io.methvin.watcher.DirectoryWatcher;
import io.methvin.watcher.visitor.FileTreeVisitor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/** Waits until files below a folder change, and debounces the events. */
final class FileWatcher implements AutoCloseable {
  private static final Duration QUIET = Duration.ofMillis(200);

  private final Semaphore events = new Semaphore(0);
  private final DirectoryWatcher watcher;
  private final Processes processes;

  /**
   * @param ignored whether a folder is to be left unwatched
   */
  FileWatcher(Path root, Predicate<Path> ignored, Processes processes) throws IOException {
    this.processes = processes;
    Semaphore seen = events;
    watcher =
        DirectoryWatcher.builder()
            .path(root)
            .fileHashing(false)
            .fileTreeVisitor((start, onFolder, _) -> visit(start, ignored, onFolder))
            .listener(_ -> seen.release())
            .build();
    var _ = watcher.watchAsync(job -> Thread.ofPlatform().name("watch").daemon().start(job));
  }

  private static void visit(Path folder, Predicate<Path> ignored, FileTreeVisitor.Callback onFolder)
      throws IOException {
    if (Files.isDirectory(folder, NOFOLLOW_LINKS) && !ignored.test(folder)) {
      onFolder.call(folder);
      for (Path child : FileOps.children(folder)) {
        visit(child, ignored, onFolder);
      }
    }
  }

  void await() {
    try {
      while (!events.tryAcquire(QUIET.toMillis(), TimeUnit.MILLISECONDS)) {
        processes.checkCancelled();
      }
      // An editor saves in several steps; a file that is written without pause must not starve us.
      for (int waits = 0; waits < 10 && (waits == 0 || events.availablePermits() > 0); waits++) {
        events.drainPermits();
        Thread.sleep(QUIET);
      }
    } catch (InterruptedException e) {
      throw CancelledException.by(e);
    }
  }

  @Override
  public void close() throws IOException {
    watcher.close();
  }
}
