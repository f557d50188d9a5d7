package dev.sanityeval.support.io;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.sanityeval.support.errors.InputException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/**
 * A new folder that a command is filling. It holds a locked mark until it is finished, so after a
 * kill the same command can tell its own leftovers from a user's files, and start over.
 */
public final class UnfinishedFolder implements Closeable {
  public static final String MARK = ".sanity-unfinished";

  /** Tells what an earlier try of the command may have left in the folder. */
  public interface Leftovers {
    /** Whether the command writes this entry of the folder, so that deleting it loses nothing. */
    boolean include(Path entry) throws IOException;
  }

  private final Path folder;
  private final FileChannel mark;

  private UnfinishedFolder(Path folder, FileChannel mark) {
    this.folder = folder;
    this.mark = mark;
  }

  /** Whether a command began to fill this folder, and has not finished. */
  public static boolean isMarked(Path folder) {
    return Files.isRegularFile(folder.resolve(MARK), NOFOLLOW_LINKS);
  }

  /** Whether the folder is missing, empty or marked. */
  public static boolean mayBeFilled(Path folder) throws IOException {
    return !Files.isRegularFile(folder) && (isMarked(folder) || FileOps.children(folder).isEmpty());
  }

  /**
   * Marks a folder that {@link #mayBeFilled}, and deletes the leftovers in it.
   *
   * @throws InputException if another process is filling it, or it holds anything else
   */
  public static UnfinishedFolder begin(Path folder, Leftovers leftovers) throws IOException {
    if (!mayBeFilled(folder)) {
      throw taken(folder);
    }
    Path file = Files.createDirectories(folder).resolve(MARK);
    FileChannel mark =
        FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE, NOFOLLOW_LINKS);
    try {
      if (!tryLock(mark) || !isMarked(folder)) {
        throw taken(folder);
      }
      for (Path entry : FileOps.children(folder)) {
        if (!entry.equals(file) && !leftovers.include(entry)) {
          throw new InputException(
              "%s: was left unfinished, but %s in it is not what this command writes. Move that away, or choose another folder."
                  .formatted(folder, FileOps.name(entry)));
        }
      }
      UnfinishedFolder begun = new UnfinishedFolder(folder, mark);
      begun.empty();
      DurableFiles.sync(folder);
      return begun;
    } catch (IOException | RuntimeException e) {
      mark.close();
      throw e;
    }
  }

  private static InputException taken(Path folder) {
    return new InputException(folder + ": another process is filling it. Choose another folder.");
  }

  private static boolean tryLock(FileChannel mark) throws IOException {
    try {
      return mark.tryLock() != null;
    } catch (OverlappingFileLockException _) {
      return false;
    }
  }

  private void empty() throws IOException {
    for (Path entry : FileOps.children(folder)) {
      if (!entry.endsWith(MARK)) {
        FileOps.delete(entry);
      }
    }
  }

  /** Keeps what was written, and takes the mark off once that is on the disk. */
  public void finish() throws IOException {
    Path file = folder.resolve(MARK);
    DurableFiles.syncAll(
        FileOps.filesBelow(FileOps.real(folder)).values().stream()
            .filter(path -> !path.endsWith(MARK) && Files.isRegularFile(path, NOFOLLOW_LINKS))
            .toList());
    Files.delete(file);
    mark.close();
  }

  /** Leaves the folder empty unless it was finished. */
  @Override
  public void close() throws IOException {
    if (mark.isOpen()) {
      try (mark) {
        empty();
        Files.delete(folder.resolve(MARK));
      }
    }
  }
}
