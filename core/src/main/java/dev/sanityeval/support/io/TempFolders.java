package dev.sanityeval.support.io;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A private temporary folder that is deleted on close, or by a later process after a crash.
 *
 * <p>The lock on its marker file says that the owner is alive.
 */
public final class TempFolders implements AutoCloseable {
  private static final String PREFIX = "sanity-";
  private static final String OURS = PREFIX + ProcessHandle.current().pid() + "-";
  private static final String MARKER = "scratch.lock";

  private final Path root;
  private final FileChannel marker;
  private final AtomicLong next = new AtomicLong();

  private TempFolders(Path root, FileChannel marker) {
    this.root = root;
    this.marker = marker;
  }

  public static TempFolders in(Path parent) throws IOException {
    Path root = Files.createTempDirectory(parent, OURS).toRealPath();
    Path unlocked = root.resolve("starting");
    FileChannel marker =
        FileChannel.open(unlocked, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
    marker.lock();
    Files.move(unlocked, root.resolve(MARKER));
    deleteAbandoned(parent, root);
    return new TempFolders(root, marker);
  }

  private static void deleteAbandoned(Path parent, Path root) throws IOException {
    try (DirectoryStream<Path> folders = Files.newDirectoryStream(parent, PREFIX + "[0-9]*-*")) {
      for (Path folder : folders) {
        try {
          if (Files.getOwner(folder, NOFOLLOW_LINKS).equals(Files.getOwner(root))
              && isUnlocked(folder)) {
            delete(folder);
          }
        } catch (IOException _) {
          // Not a scratch folder, or another process is removing it.
        }
      }
    }
  }

  /** Deletes the marker last, because a folder without one is never cleaned up after a crash. */
  private static void delete(Path folder) throws IOException {
    if (Files.isDirectory(folder, NOFOLLOW_LINKS)) {
      for (Path entry : FileOps.children(folder)) {
        if (!entry.endsWith(MARKER)) {
          FileOps.delete(entry);
        }
      }
    }
    FileOps.delete(folder);
  }

  /** Whether the process that had a scratch folder at this path is known to be done with it. */
  public static boolean isAbandoned(Path root) {
    try {
      return Files.notExists(root) || isUnlocked(root);
    } catch (IOException _) {
      return false;
    }
  }

  private static boolean isUnlocked(Path folder) throws IOException {
    // Closing any channel on a file drops this process's lock on it, so ours stay unopened.
    if (FileOps.name(folder).startsWith(OURS)) {
      return false;
    }
    try (FileChannel marker =
        FileChannel.open(folder.resolve(MARKER), StandardOpenOption.WRITE, NOFOLLOW_LINKS)) {
      return marker.tryLock() != null;
    } catch (OverlappingFileLockException _) {
      // Another thread of this process is checking the same folder.
      return false;
    }
  }

  public Path root() {
    return root;
  }

  /** A path that nothing has used yet. */
  public Path fresh(String name) {
    return root.resolve(name + "-" + next.incrementAndGet());
  }

  /** A new, empty folder. */
  public Folder folder(String name) throws IOException {
    return new Folder(Files.createDirectory(fresh(name)));
  }

  @Override
  public void close() throws IOException {
    try (marker) {
      delete(root);
    }
  }

  /** Deleted on close. */
  public record Folder(Path path) implements AutoCloseable {
    @Override
    public void close() throws IOException {
      FileOps.delete(path);
    }
  }
}
