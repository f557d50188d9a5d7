package dev.sanityeval.grading.workspace;

import java.util.List;
import java.util.stream.IntStream;

/** The parts of a relative path with {@code /} between its names. */
final class PathNames {
  private PathNames() {}

  static String name(String path) {
    return path.substring(path.lastIndexOf('/') + 1);
  }

  /** Empty at the top. */
  static String folder(String path) {
    return path.substring(0, Math.max(0, path.lastIndexOf('/')));
  }

  /** The folders that it is in, outermost first. */
  static List<String> folders(String path) {
    return IntStream.range(0, path.length())
        .filter(i -> path.charAt(i) == '/')
        .mapToObj(i -> path.substring(0, i))
        .toList();
  }

  /** With its dot. The dot that starts a name starts no extension. */
  static String extension(String path) {
    String name = name(path);
    int dot = name.lastIndexOf('.');
    return dot > 0 ? name.substring(dot) : "";
  }

  static String withoutExtension(String path) {
    return path.substring(0, path.length() - extension(path).length());
  }
}
