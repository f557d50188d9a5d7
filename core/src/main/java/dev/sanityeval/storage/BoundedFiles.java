package dev.sanityeval.storage;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.sanityeval.problem.InputException;
import dev.sanityeval.problem.Wording;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;

/** Reads from a folder that someone else made: no link, no FIFO or device, and no huge file. */
public final class BoundedFiles {
  private BoundedFiles() {}

  /**
   * @param relative a path below the root, no part of which may be a link
   * @throws InputException unless it is a regular file within the limit
   */
  public static Path require(Path root, String relative, int mostMebibytes) {
    Path file = root;
    try {
      for (Path name : Path.of(relative)) {
        file = file.resolve(name);
        if (Files.isSymbolicLink(file)) {
          throw new InputException(file + ": is a link. Put what it stands for in its place.");
        }
      }
      BasicFileAttributes facts =
          Files.readAttributes(file, BasicFileAttributes.class, NOFOLLOW_LINKS);
      if (!facts.isRegularFile()) {
        throw new InputException(file + ": is not a regular file. Restore it from a copy.");
      }
      if (facts.size() > (long) mostMebibytes << 20) {
        throw new InputException(
            "%s: is larger than the limit of %d MiB. Restore it from a copy."
                .formatted(file, mostMebibytes));
      }
      return file;
    } catch (IOException e) {
      throw new InputException(Wording.describe(e) + ". Restore it from a copy.");
    }
  }

  /** The bytes of a file that {@link #require} accepts. */
  public static byte[] read(Path root, String relative, int mostMebibytes) {
    try (InputStream in =
        Files.newInputStream(require(root, relative, mostMebibytes), NOFOLLOW_LINKS)) {
      return in.readNBytes(mostMebibytes << 20);
    } catch (IOException e) {
      throw new InputException(Wording.describe(e));
    }
  }
}
