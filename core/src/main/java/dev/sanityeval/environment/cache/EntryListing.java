package dev.sanityeval.environment.cache;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.sanityeval.support.io.DurableFiles;
import dev.sanityeval.support.io.FileOps;
import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The list of a cache entry's files with their sizes, which is kept beside the entry. A check costs
 * one stat for each file and reads none. Files that were added later are no damage.
 */
record EntryListing(Path entry) {
  private static final String LAST_LINE = "end";
  private static final String FOLDER = "d";
  private static final String LINK = "l";
  private static final String PROGRAM = "x";

  Path file() {
    return entry.resolveSibling(entry.getFileName() + ".files");
  }

  /** The entry's folders, files and links as they are now. */
  Map<Path, BasicFileAttributes> scan() throws IOException {
    Map<Path, BasicFileAttributes> found = new LinkedHashMap<>();
    Files.walkFileTree(
        entry,
        new SimpleFileVisitor<>() {
          @Override
          public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes) {
            found.put(folder, attributes);
            return FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
            if (!attributes.isOther()) {
              found.put(file, attributes);
            }
            return FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFileFailed(Path file, IOException e) {
            // A set-up command may leave a folder that even its owner cannot read.
            return FileVisitResult.CONTINUE;
          }
        });
    return found;
  }

  void write(Map<Path, BasicFileAttributes> scanned) throws IOException {
    StringBuilder lines = new StringBuilder();
    scanned.forEach((path, attributes) -> {
      String name = entry.relativize(path).toString();
      // Python rewrites its bytecode whenever it can.
      if (FileOps.isPlain(name) && !name.contains("__pycache__")) {
        boolean program = attributes.isRegularFile() && Files.isExecutable(path);
        lines.append((program ? PROGRAM : "") + shape(attributes) + " " + name + "\n");
      }
    });
    DurableFiles.write(file(), lines + LAST_LINE);
  }

  private static String shape(BasicFileAttributes attributes) {
    if (attributes.isDirectory()) {
      return FOLDER;
    }
    return attributes.isSymbolicLink() ? LINK : Long.toString(attributes.size());
  }

  /** The first way in which the entry differs from its list. */
  Optional<String> damage() {
    List<String> lines;
    try {
      lines = new String(Files.readAllBytes(file()), UTF_8).lines().toList();
    } catch (IOException _) {
      return Optional.of("its list of files cannot be read");
    }
    if (lines.isEmpty() || !lines.getLast().equals(LAST_LINE)) {
      return Optional.of("its list of files is cut off");
    }
    return lines.subList(0, lines.size() - 1).parallelStream()
        .map(this::damageOf)
        .filter(Optional::isPresent)
        .findFirst()
        .flatMap(found -> found);
  }

  private Optional<String> damageOf(String line) {
    int space = line.indexOf(' ');
    if (space < 1 || line.indexOf('\0') >= 0) {
      return Optional.of("its list of files is garbled");
    }
    boolean program = line.startsWith(PROGRAM);
    String name = line.substring(space + 1);
    Path path = entry.resolve(name);
    try {
      String now = shape(Files.readAttributes(path, BasicFileAttributes.class, NOFOLLOW_LINKS));
      if (!now.equals(line.substring(program ? 1 : 0, space))) {
        return Optional.of(name + " is cut off or changed");
      }
    } catch (IOException _) {
      return Optional.of((name.isEmpty() ? "its folder" : name) + " is missing");
    }
    return program && !Files.isExecutable(path)
        ? Optional.of(name + " cannot be run")
        : Optional.empty();
  }
}
