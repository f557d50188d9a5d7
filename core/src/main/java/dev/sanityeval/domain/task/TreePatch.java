package dev.sanityeval.domain.task;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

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
import java.util.Locale;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;

/**
 * What a solution changes in a tree. A renamed file is one that is deleted and one that is new.
 *
 * <p>It is stored as regular files alone, so that it survives any archive and no reader of results
 * meets a link. Deletions, links and executable bits are listed in the file {@link #LIST}.
 *
 * @param files new and changed files and links
 */
public record TreePatch(FileTree files, NavigableSet<String> deleted) {
  public static final String LIST = "sanity-changes.txt";

  private static final String ARROW = " -> ";

  /** Whether the list can hold this path so that it reads back the same. */
  public static boolean canName(String path) {
    return FileOps.isPlain(path) && path.equals(path.strip()) && !(path + " ").contains(ARROW);
  }

  /**
   * Reads the stored form, in which only the list says what is executable.
   *
   * @param where what messages call the folder
   * @throws InputException if the list is invalid
   */
  public static TreePatch read(FileTree stored, String where) {
    Map<String, FileData> files = new HashMap<>(stored.files());
    FileData list = requireNonNullElse(files.remove(LIST), FileData.of(""));
    files.replaceAll((_, data) -> data.isLink() ? data : new FileData(data.bytes(), false));
    NavigableSet<String> deleted = new TreeSet<>();
    int number = 0;
    for (String line : TextFiles.decode(list.bytes(), where + LIST).lines().toList()) {
      String at = where + LIST + ":" + ++number + ": ";
      String[] words = line.strip().split("\\s+", 2);
      if (words[0].isEmpty() || words[0].startsWith("#")) {
        continue;
      }
      String[] rest = (words.length > 1 ? words[1] : "").split(ARROW, 2);
      String path = inside(rest[0], at);
      String verb = words[0].toLowerCase(Locale.ROOT);
      FileData file = files.get(path);
      if (verb.equals("deleted") && rest.length == 1 && file == null) {
        deleted.add(path);
      } else if (verb.equals("executable") && rest.length == 1 && file != null && !file.isLink()) {
        files.put(path, new FileData(file.bytes(), true));
      } else if (verb.equals("link") && rest.length == 2 && FileData.staysInside(path, rest[1])) {
        files.put(path, FileData.link(rest[1]));
      } else {
        throw new InputException(
            at
                + "write `deleted PATH` for a file that is not in this folder, `executable PATH` for one"
                + " that is, or `link PATH -> TARGET` with a target inside the workspace.");
      }
    }
    FileTree tree = FileTree.of(files);
    for (String path : tree.paths()) {
      if (tree.hasBelow(path)) {
        throw new InputException(
            where + LIST, path + " is a link, and has files below it. Keep one or the other.");
      }
    }
    return new TreePatch(tree, deleted);
  }

  private static String inside(String typed, String at) {
    Path path = Path.of(typed.contains("\0") ? "" : typed).normalize();
    if (path.isAbsolute() || path.startsWith("..") || path.toString().isEmpty()) {
      throw new InputException(at + "give a relative path that stays in the workspace.");
    }
    return path.toString();
  }

  public FileTree stored() {
    Map<String, FileData> stored = new HashMap<>(files.files());
    stored.values().removeIf(FileData::isLink);
    List<String> lines = lines();
    if (!lines.isEmpty()) {
      stored.put(LIST, FileData.of(String.join("\n", lines) + "\n"));
    }
    return FileTree.of(stored);
  }

  /** The lines of the list. */
  public List<String> lines() {
    List<String> lines = new ArrayList<>();
    deleted.forEach(path -> lines.add("deleted " + path));
    for (Map.Entry<String, FileData> file : files.files().entrySet()) {
      if (file.getValue().isLink()) {
        lines.add("link " + file.getKey() + ARROW + file.getValue().text());
      } else if (file.getValue().executable()) {
        lines.add("executable " + file.getKey());
      }
    }
    return lines;
  }

  /** Every path that it writes or deletes. */
  public NavigableSet<String> paths() {
    NavigableSet<String> paths = new TreeSet<>(deleted);
    paths.addAll(files.paths());
    return paths;
  }

  public FileTree applyTo(FileTree tree) {
    return tree.without(deleted::contains).replacing(files);
  }

  /** Applies it to a folder that nothing but the harness has written to. */
  public void applyTo(Path workspace) throws IOException {
    for (String path : paths()) {
      Path file = workspace.resolve(path);
      if (FileOps.real(requireNonNull(file.getParent())).startsWith(FileOps.real(workspace))
          && Files.exists(file, NOFOLLOW_LINKS)) {
        FileOps.delete(file);
      }
    }
    files.writeTo(workspace);
  }
}
