package dev.sanityeval.environment.cache;

import dev.sanityeval.support.errors.Notices;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.process.Processes;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;

/** Things that are slow to make and safe to delete. Each is made once, and never changed. */
public final class CacheFolder {
  /** The folders that the harness makes here. Nothing else in the cache folder is ours. */
  public enum Category {
    MICROMAMBA,
    PACKAGES,
    WARM,
    SETUP,
    BASELINES,
    LOCKS
  }

  /** Makes an entry at a path that does not exist yet. */
  public interface Maker {
    void make(Path entry) throws IOException;
  }

  /** Work that no other thread or process does at the same time. */
  interface Exclusive<T> {
    T run() throws IOException;
  }

  private static final String TAG = "CACHEDIR.TAG";

  private final Path root;
  private final Processes processes;
  private final Notices notices;
  // A file lock belongs to the whole process, so threads need a lock of their own.
  private final Map<String, ReentrantLock> threadLocks = new ConcurrentHashMap<>();

  public CacheFolder(Path root, Processes processes, Notices notices) {
    this.root = FileOps.real(root);
    this.processes = processes;
    this.notices = notices;
  }

  private Path category(Category category) {
    return root.resolve(Wording.nameOf(category));
  }

  /**
   * The category folders that exist and that the harness made, even if the cache folder is a user's
   * own.
   */
  public List<Path> ownFolders() {
    return categories().stream().filter(category -> Files.exists(category.resolve(TAG))).toList();
  }

  /** A new category folder gets CACHEDIR.TAG, which backup programs also recognize. */
  private Path open(Category category) throws IOException {
    Path folder = category(category);
    Files.createDirectories(root);
    try {
      Files.writeString(
          Files.createDirectory(folder).resolve(TAG),
          "Signature: 8a477f597d28d172789f06886806bc55\n");
    } catch (FileAlreadyExistsException _) {
      // Made earlier, by us or by the user.
    }
    return folder;
  }

  public List<Path> categories() {
    return Stream.of(Category.values()).map(this::category).toList();
  }

  public Optional<Path> find(Category category, String name) {
    Path entry = category(category).resolve(name);
    return Optional.of(entry).filter(_ -> Files.exists(readyMark(entry)) && Files.exists(entry));
  }

  /**
   * The entry of that name, made now if need be.
   *
   * <p>A conda prefix has its path built in, so an entry is made in place. It counts only once the
   * mark beside it exists; one without a mark is what a crash left, and is made again.
   */
  public Path once(Category category, String name, Maker maker) throws IOException {
    Optional<Path> found = find(category, name);
    return found.isPresent()
        ? found.get()
        : exclusively(Wording.nameOf(category) + "-" + name, () -> make(category, name, maker));
  }

  private Path make(Category category, String name, Maker maker) throws IOException {
    Path entry = open(category).resolve(name);
    if (find(category, name).isPresent()) {
      return entry;
    }
    Files.deleteIfExists(readyMark(entry));
    FileOps.delete(entry);
    try {
      maker.make(entry);
    } catch (IOException | RuntimeException e) {
      FileOps.delete(entry);
      throw e;
    }
    Files.createFile(readyMark(entry));
    return entry;
  }

  /** A folder in a category for a helper's own use, with no mark. */
  Path workFolder(Category category, String name) throws IOException {
    return open(category).resolve(name);
  }

  <T> T exclusively(String name, Exclusive<T> work) throws IOException {
    Path file = open(Category.LOCKS).resolve(name + ".lock");
    ReentrantLock threadLock = threadLocks.computeIfAbsent(name, _ -> new ReentrantLock());
    threadLock.lock();
    try (FileChannel channel =
        FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
      if (channel.tryLock() == null) {
        notices.info("Waiting for another sanity process, which is preparing " + name);
        while (channel.tryLock() == null) {
          processes.pause();
        }
      }
      return work.run();
    } finally {
      threadLock.unlock();
    }
  }

  private static Path readyMark(Path entry) {
    return entry.resolveSibling(entry.getFileName() + ".ready");
  }
}
