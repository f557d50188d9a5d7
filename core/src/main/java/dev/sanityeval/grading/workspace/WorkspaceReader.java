package dev.sanityeval.grading.workspace;

import static java.nio.charset.StandardCharsets.UTF_8;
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
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Reads a folder that untrusted code has written to, once that code has ended. It follows no link
 * and opens nothing but regular files.
 *
 * @param unlocks whether it may restore permissions in order to read
 */
public record WorkspaceReader(Path root, boolean unlocks) {
  private static final int MAX_ENTRIES = 100_000;

  /** The kernel refuses a longer name, and a link can hold one. */
  private static final int MAX_NAME_BYTES = 255;

  private static final Other LINK = new Other("a link");
  private static final Other UNUSABLE = new Other("an unusable name");
  private static final Other UNREADABLE = new Other("something unreadable");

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
      Entry entry = plain ? entryAt(path) : UNUSABLE;
      if (visitor.visit(plain ? relative : Wording.oneLine(relative), entry)
          && entry instanceof Folder) {
        left = walk(path, visitor, left);
      }
    }
    return left;
  }

  /** Gives the path of each entry in a folder, in no order. The caller has found it to be one. */
  void list(String folder, Consumer<String> paths) throws IOException {
    String start = folder.isEmpty() ? "" : folder + "/";
    try (Stream<Path> entries = Files.list(root.resolve(folder))) {
      entries.forEach(entry -> paths.accept(start + FileOps.name(entry)));
    }
  }

  /** What is at a path that {@link #list} gave. */
  Entry listed(String relative) throws IOException {
    if (!FileOps.isPlain(relative)) {
      return UNUSABLE;
    }
    Entry entry = entryAt(root.resolve(relative));
    boolean opens = entry instanceof Regular || entry instanceof Folder;
    return opens && !Files.isReadable(root.resolve(relative)) ? UNREADABLE : entry;
  }

  /** The regular file that an entry is, or that it links to within the workspace. */
  Optional<Regular> resolve(String relative, Entry entry) throws IOException {
    Optional<String> target =
        link(relative, entry)
            .map(FileData::text)
            .filter(text -> FileData.staysInside(relative, text))
            .map(text -> Path.of(relative).resolveSibling(text).normalize().toString())
            .filter(path -> FileOps.isPlain(path) && path.getBytes(UTF_8).length <= MAX_NAME_BYTES);
    Entry found = target.isPresent() ? look(target.get()) : entry;
    return found instanceof Regular file ? Optional.of(file) : Optional.empty();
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
