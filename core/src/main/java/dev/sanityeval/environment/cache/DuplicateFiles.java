package dev.sanityeval.environment.cache;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import dev.sanityeval.support.io.FileOps;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;

/**
 * Saves disk among cache entries that are much alike, such as the dependencies of two commits.
 * Sandboxes get only overlays and copies of an entry, so its files can be hard links.
 */
public final class DuplicateFiles {
  private static final int MAX_COMPARED = 3;

  private DuplicateFiles() {}

  /** The newest finished entries beside this one, of those whose names start with the prefix. */
  public static List<Path> recentEntries(Path entry, String prefix) throws IOException {
    return FileOps.children(requireNonNull(entry.getParent())).stream()
        .filter(other -> FileOps.name(other).startsWith(prefix) && CacheFolder.isMarked(other))
        .sorted(Comparator.comparingLong((Path other) -> other.toFile().lastModified()).reversed())
        .limit(MAX_COMPARED)
        .toList();
  }

  /** Replaces each file that another entry has too, at the same path, by a link to that. */
  public static void link(Path entry, List<Path> others) throws IOException {
    if (others.isEmpty()) {
      return;
    }
    for (var found : new EntryListing(entry).scan().entrySet()) {
      Path file = found.getKey();
      if (found.getValue().isRegularFile()) {
        for (Path other : others) {
          if (linked(file, other.resolve(entry.relativize(file)))) {
            break;
          }
        }
      }
    }
  }

  private static boolean linked(Path file, Path twin) throws IOException {
    Path spare = file.resolveSibling("." + UUID.randomUUID());
    try {
      // Through a link in the other entry, this would reach any file of the host.
      if (!Files.isRegularFile(twin, NOFOLLOW_LINKS)
          || Files.size(twin) != Files.size(file)
          || !twin.toRealPath().equals(twin)
          || !Files.getPosixFilePermissions(twin).equals(Files.getPosixFilePermissions(file))
          || Files.mismatch(file, twin) >= 0) {
        return false;
      }
      FileOps.unlock(requireNonNull(file.getParent()));
      Files.createLink(spare, twin);
    } catch (IOException _) {
      // The other entry is being deleted, or the file system has no hard links. The copy stays.
      return false;
    }
    Files.move(spare, file, StandardCopyOption.ATOMIC_MOVE);
    return true;
  }
}
