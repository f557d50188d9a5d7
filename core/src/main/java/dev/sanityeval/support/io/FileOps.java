package dev.sanityeval.support.io;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import dev.sanityeval.support.errors.Wording;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;

/** Operations on folders. None of them follows a link. */
public final class FileOps {
  /** Below PATH_MAX by more than one name's length. */
  private static final int MAX_PATH_LENGTH = 700;

  private static final int MAX_PLAIN_PATH_LENGTH = 512;

  private FileOps() {}

  /** A folder's entries in the order of their names; none if it is no folder. */
  public static List<Path> children(Path folder) throws IOException {
    if (!Files.isDirectory(folder)) {
      return List.of();
    }
    try (Stream<Path> entries = Files.list(folder)) {
      return entries.sorted().toList();
    }
  }

  /** Everything below the root that is not a folder, by relative path. */
  public static SortedMap<String, Path> filesBelow(Path root) throws IOException {
    SortedMap<String, Path> leaves = new TreeMap<>();
    try (Stream<Path> all = Files.find(root, Integer.MAX_VALUE, (_, a) -> !a.isDirectory())) {
      all.forEach(path -> leaves.put(root.relativize(path).toString(), path));
    } catch (UncheckedIOException e) {
      throw requireNonNull(e.getCause());
    }
    return leaves;
  }

  /** Whether a relative path can be written back, listed and hashed as it is. */
  public static boolean isPlain(String path) {
    return path.length() <= MAX_PLAIN_PATH_LENGTH
        && path.codePoints().noneMatch(c -> Character.isISOControl(c) || c == 0xFFFD)
        && (path.chars().allMatch(c -> c < 128) || Wording.printable(path).equals(path));
  }

  public static String name(Path path) {
    return String.valueOf(path.getFileName());
  }

  /** The real path of whatever part of this path exists, with the rest appended. */
  public static Path real(Path path) {
    try {
      return path.toRealPath();
    } catch (IOException _) {
      Path parent = path.getParent();
      return parent == null ? path : real(parent).resolve(name(path));
    }
  }

  /** Deletes a tree, however deep it is and whatever its permissions are. */
  public static void delete(Path root) throws IOException {
    if (!Files.isDirectory(root, NOFOLLOW_LINKS)) {
      Files.deleteIfExists(root);
      return;
    }
    Deque<Path> movedUp = new ArrayDeque<>();
    deleteContents(root, root, movedUp);
    while (!movedUp.isEmpty()) {
      Path folder = movedUp.pop();
      deleteContents(folder, root, movedUp);
      Files.delete(folder);
    }
    Files.delete(root);
  }

  private static void deleteContents(Path folder, Path root, Deque<Path> movedUp)
      throws IOException {
    unlock(folder);
    for (Path entry : children(folder)) {
      if (!Files.isDirectory(entry, NOFOLLOW_LINKS)) {
        Files.delete(entry);
      } else if (entry.toString().length() - root.toString().length() > MAX_PATH_LENGTH) {
        // Deeper paths may exceed PATH_MAX, so this folder is moved up to the root first.
        unlock(entry);
        movedUp.push(Files.move(entry, root.resolve(UUID.randomUUID().toString())));
      } else {
        deleteContents(entry, root, movedUp);
        Files.delete(entry);
      }
    }
  }

  /** Restores the owner's access to a file or folder. The path must not be a link. */
  public static void unlock(Path path) throws IOException {
    Set<PosixFilePermission> permissions = Files.getPosixFilePermissions(path);
    if (permissions.addAll(
        PosixFilePermissions.fromString(Files.isDirectory(path) ? "rwx------" : "r--------"))) {
      Files.setPosixFilePermissions(path, permissions);
    }
  }

  /** Lets anyone read a tree, and enter or run what its owner may, whatever the umask was. */
  public static void openToAll(Path path) throws IOException {
    if (!Files.isSymbolicLink(path)) {
      for (Path child : children(path)) {
        openToAll(child);
      }
      Set<PosixFilePermission> permissions = Files.getPosixFilePermissions(path);
      boolean runs = permissions.contains(PosixFilePermission.OWNER_EXECUTE);
      permissions.addAll(PosixFilePermissions.fromString(runs ? "r-xr-xr-x" : "r--r--r--"));
      Files.setPosixFilePermissions(path, permissions);
    }
  }

  /** Copies folders, regular files and links, with their times, into a folder. */
  public static void copy(Path source, Path target) throws IOException {
    Files.createDirectories(target);
    for (Path entry : children(source)) {
      Path copy = target.resolve(name(entry));
      if (Files.isDirectory(entry, NOFOLLOW_LINKS)) {
        copy(entry, copy);
      } else if (Files.isSymbolicLink(entry) || Files.isRegularFile(entry)) {
        Files.copy(entry, copy, NOFOLLOW_LINKS, StandardCopyOption.COPY_ATTRIBUTES);
      }
    }
  }
}
