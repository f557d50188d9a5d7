package dev.sanityeval.support.io;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Wording;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;

/** Reads from an untrusted folder. Refuses links, FIFOs, devices and files over a size limit. */
public final class BoundedFiles {
  private BoundedFiles() {}

  /**
   * @param relative a path below the root, no part of which may be a link
   * @throws InputException unless it is a regular file within the limit
   */
  public static Path require(Path root, String relative, int maxMebibytes) {
    Path file = root;
    try {
      for (Path name : Path.of(relative)) {
        file = file.resolve(name);
        if (Files.isSymbolicLink(file)) {
          throw new InputException(file + ": is a link. Put what it stands for in its place.");
        }
      }
      BasicFileAttributes attributes =
          Files.readAttributes(file, BasicFileAttributes.class, NOFOLLOW_LINKS);
      if (!attributes.isRegularFile()) {
        throw new InputException(file + ": is not a regular file. Restore it from a copy.");
      }
      if (attributes.size() > (long) maxMebibytes << 20) {
        throw new InputException(
            "%s: is larger than the limit of %d MiB. Restore it from a copy."
                .formatted(file, maxMebibytes));
      }
      return file;
    } catch (IOException e) {
      throw new InputException(Wording.describe(e) + ". Restore it from a copy.");
    }
  }

  /** The bytes of a file that {@link #require} accepts. */
  public static byte[] read(Path root, String relative, int maxMebibytes) {
    try (InputStream in =
        Files.newInputStream(require(root, relative, maxMebibytes), NOFOLLOW_LINKS)) {
      return in.readNBytes(maxMebibytes << 20);
    } catch (IOException e) {
      throw new InputException(Wording.describe(e));
    }
  }
}
