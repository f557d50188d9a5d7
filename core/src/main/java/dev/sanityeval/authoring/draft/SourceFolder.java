package dev.sanityeval.authoring.draft;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.FileTree;
import dev.sanityeval.support.io.TextFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * A folder to import from. No path or link can make a read leave it.
 *
 * @param name what messages call the folder
 */
public record SourceFolder(Path root, String name) {
  private static final int MAX_MEBIBYTES = 64;

  public SourceFolder {
    root = FileOps.real(root);
  }

  /**
   * The path without {@code .} and {@code ..}.
   *
   * @throws InputException unless it names something below the folder that it starts from
   */
  public static Path inside(String typed) {
    Path path = Path.of(typed.contains("\0") ? "" : typed).normalize();
    if (path.isAbsolute() || path.startsWith("..") || path.toString().isEmpty()) {
      throw new InputException(
          "the path \"" + typed + "\" leaves the task's folder. Give one that stays inside.");
    }
    return path;
  }

  /** The matching folders at most this deep. Links and hidden folders are not searched. */
  public static List<Path> search(Path folder, int depth, Predicate<Path> matches)
      throws IOException {
    if (matches.test(folder)) {
      return List.of(folder);
    }
    List<Path> found = new ArrayList<>();
    for (Path child : depth > 0 ? FileOps.children(folder) : List.<Path>of()) {
      if (Files.isDirectory(child, NOFOLLOW_LINKS) && !FileOps.name(child).startsWith(".")) {
        found.addAll(search(child, depth - 1, matches));
      }
    }
    return found;
  }

  /** What messages call a file of this folder. */
  public String show(String path) {
    return name + "/" + path;
  }

  /** Whether anything is there, even a link that {@link #read} would refuse. */
  public boolean has(String path) {
    return Files.exists(root.resolve(inside(path)), NOFOLLOW_LINKS);
  }

  /**
   * @throws InputException unless it is a regular file in this folder, or a link to one
   */
  public FileData read(String path) throws IOException {
    Path file = regular(path);
    requireSmall(Files.size(file), show(path));
    return FileData.read(file);
  }

  /** A small text file, without its BOM and with LF for CRLF. */
  public String text(String path) {
    return TextFiles.read(regular(path), show(path)).replace("\r\n", "\n");
  }

  /**
   * Each file below a folder, by its path from there; none if there is no such folder.
   *
   * @param folder empty for the whole source
   * @param wanted asked about each path before the file is opened
   */
  public FileTree tree(String folder, Predicate<String> wanted) throws IOException {
    Path top = folder.isEmpty() ? root : real(folder);
    Map<String, FileData> files = new HashMap<>();
    long bytes = 0;
    if (Files.isDirectory(top)) {
      for (String path : FileOps.filesBelow(top).keySet()) {
        if (wanted.test(path)) {
          FileData data = read(Path.of(folder).resolve(path).toString());
          bytes += data.bytes().length;
          requireSmall(bytes, show(folder));
          files.put(path, data);
        }
      }
    }
    return FileTree.of(files);
  }

  private Path regular(String path) {
    Path file = real(path);
    if (!Files.isRegularFile(file)) {
      throw new InputException(
          show(path),
          has(path) ? "is not a regular file. Replace it with one." : "is missing. Add it.");
    }
    return file;
  }

  private Path real(String path) {
    Path real = FileOps.real(root.resolve(inside(path)));
    if (!real.startsWith(root)) {
      throw new InputException(
          show(path), "is a link out of the task's folder. Replace it with a copy of its target.");
    }
    return real;
  }

  private static void requireSmall(long bytes, String what) {
    if (bytes > (long) MAX_MEBIBYTES << 20) {
      throw new InputException(
          "%s: is larger than the limit of %d MiB. Take out what the task does not need."
              .formatted(what, MAX_MEBIBYTES));
    }
  }

  /** The path that a file has once links are followed. */
  public String resolved(String path) {
    return root.relativize(real(path)).toString();
  }
}
