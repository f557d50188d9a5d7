package dev.sanityeval.grading.workspace;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.FileOps;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Reads a folder that untrusted code has written to, once that code has ended. It follows no link
 * and opens nothing but regular files.
 *
 * @param unlocks whether it may restore permissions in order to read
 */
public record WorkspaceReader(Path root, boolean unlocks) {
  private static final int MAX_ENTRIES = 100_000;
  private static final Other LINK = new Other("a link");

  /** What is at a path. */
  public sealed interface Entry {}

  public record Regular(Path path, long size, boolean executable) implements Entry {
    public FileData read() throws IOException {
      return new FileData(Files.readAllBytes(path), executable);
    }
  }

  public record Folder() implements Entry {}

  /**
   * @param what such as {@code a link}
   */
  public record Other(String what) implements Entry {}

  public record Missing() implements Entry {}

  /** Sees each entry of a walk. */
  public interface Visitor {
    /**
     * @return whether to go into the entry, if it is a folder
     */
    boolean visit(String path, Entry entry) throws IOException;
  }

  /** One of our own folders, where we restore any permission that the agent removed. */
  public static WorkspaceReader leftByAgent(Path root) {
    return new WorkspaceReader(root, true);
  }

  /** A user's folder, which is never changed. */
  public static WorkspaceReader ofUser(Path root) {
    return new WorkspaceReader(FileOps.real(root), false);
  }

  /** The link that an entry is, if it is one. It is not followed. */
  Optional<FileData> link(String relative, Entry entry) throws IOException {
    return entry.equals(LINK)
        ? Optional.of(FileData.link(Files.readSymbolicLink(root.resolve(relative)).toString()))
        : Optional.empty();
  }

  /** Whether an entry is exactly this file or link. */
  boolean holds(String relative, Entry entry, FileData expected) throws IOException {
    return entry instanceof Regular file
        ? file.size() == expected.bytes().length && file.read().sameAs(expected)
        : link(relative, entry).filter(expected::sameAs).isPresent();
  }

  /**
   * As {@link #look(String)}, for many paths in a row.
   *
   * @param folders those that earlier calls have found to be real ones
   */
  Entry look(String relative, Set<String> folders) throws IOException {
    String parent = relative.substring(0, Math.max(0, relative.lastIndexOf('/')));
    if (folders.contains(parent)) {
      return entryAt(root.resolve(relative));
    }
    Entry entry = look(relative);
    if (entry instanceof Regular) {
      folders.add(parent);
    }
    return entry;
  }

  public Entry look(String relative) throws IOException {
    Path path = root;
    Entry entry = entryAt(path);
    for (Path name : Path.of(relative)) {
      if (!(entry instanceof Folder)) {
        return entry instanceof Other(String what)
            ? new Other("a path through " + what)
            : new Missing();
      }
      path = path.resolve(name);
      entry = entryAt(path);
    }
    return entry;
  }

  /**
   * Visits entries in the order of their names, each folder before what it holds.
   *
   * @return false if it gave up, after 100,000 entries
   */
  public boolean walk(Visitor visitor) throws IOException {
    return !(entryAt(root) instanceof Folder) || walk(root, visitor, MAX_ENTRIES) >= 0;
  }

  private int walk(Path folder, Visitor visitor, int limit) throws IOException {
    List<Path> paths;
    try (Stream<Path> entries = Files.list(folder)) {
      paths = entries.limit(limit + 1L).sorted().toList();
    }
    int left = limit - paths.size();
    for (int i = 0; i < paths.size() && left >= 0; i++) {
      Path path = paths.get(i);
      String relative = root.relativize(path).toString();
      boolean plain = FileOps.isPlain(relative);
      Entry entry = plain ? entryAt(path) : new Other("an unusable name");
      if (visitor.visit(plain ? relative : Wording.oneLine(relative), entry)
          && entry instanceof Folder) {
        left = walk(path, visitor, left);
      }
    }
    return left;
  }

  private Entry entryAt(Path path) throws IOException {
    PosixFileAttributes attributes;
    try {
      attributes = Files.readAttributes(path, PosixFileAttributes.class, NOFOLLOW_LINKS);
    } catch (NoSuchFileException _) {
      return new Missing();
    }
    if (attributes.isSymbolicLink() || attributes.isOther()) {
      return attributes.isOther() ? new Other("a special file") : LINK;
    }
    Set<PosixFilePermission> permissions = attributes.permissions();
    if (unlocks
        && (attributes.isDirectory() || !permissions.contains(PosixFilePermission.OWNER_READ))) {
      FileOps.unlock(path);
    }
    boolean executable = permissions.contains(PosixFilePermission.OWNER_EXECUTE);
    return attributes.isDirectory()
        ? new Folder()
        : new Regular(path, attributes.size(), executable);
  }
}
