package dev.sanityeval.grading.workspace;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.FileTree;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The .gitignore files of a tree, read as git reads them. For one thread. */
final class GitIgnore {
  /** Text here has one character for each byte, since git compares bytes. */
  private static final String BYTE_ORDER_MARK = new String("\uFEFF".getBytes(UTF_8), ISO_8859_1);

  /**
   * @param anchored whether it is matched with the path below the file's folder, not the last name
   */
  private record Rule(boolean ignores, boolean foldersOnly, boolean anchored, GitPattern pattern) {}

  private final FileTree tree;
  private final Map<String, List<Rule>> rulesByFolder = new HashMap<>();
  private final Map<String, Boolean> ignoredFolders = new HashMap<>();

  GitIgnore(FileTree tree) {
    this.tree = tree;
  }

  /** Whether git ignores a new file at this path. Nothing below an ignored folder comes back. */
  boolean ignores(String file) {
    for (int slash = file.indexOf('/'); slash >= 0; slash = file.indexOf('/', slash + 1)) {
      if (ignoredFolders.computeIfAbsent(file.substring(0, slash), up -> decide(up, true))) {
        return true;
      }
    }
    return decide(file, false);
  }

  /** The nearest .gitignore with a match decides, by its last one. */
  private boolean decide(String path, boolean folder) {
    String name = bytesOf(PathNames.name(path));
    int end = path.length();
    while (end > 0) {
      end = path.lastIndexOf('/', end - 1);
      String below = bytesOf(path.substring(end + 1));
      for (Rule rule : rulesByFolder.computeIfAbsent(path.substring(0, end + 1), this::rulesIn)) {
        if ((folder || !rule.foldersOnly())
            && rule.pattern().matches(rule.anchored() ? below : name)) {
          return rule.ignores();
        }
      }
    }
    return false;
  }

  private static String bytesOf(String text) {
    return new String(text.getBytes(UTF_8), ISO_8859_1);
  }

  /** Last line first. */
  private List<Rule> rulesIn(String folderWithSlash) {
    FileData file = tree.files().get(folderWithSlash + ".gitignore");
    if (file == null || file.isLink()) {
      return List.of();
    }
    String text = new String(file.bytes(), ISO_8859_1);
    List<Rule> rules = new ArrayList<>();
    int start = text.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK.length() : 0;
    for (String line : text.substring(start).split("\r?\n|\r\\z", -1)) {
      if (!line.isEmpty() && !line.startsWith("#")) {
        rules.add(rule(withoutTrailingSpaces(line)));
      }
    }
    return rules.reversed();
  }

  private static String withoutTrailingSpaces(String line) {
    int end = 0;
    int i = 0;
    while (i < line.length()) {
      char c = line.charAt(i);
      i = Math.min(line.length(), i + (c == '\\' ? 2 : 1));
      end = c == ' ' ? end : i;
    }
    return line.substring(0, end);
  }

  private static Rule rule(String line) {
    boolean negated = line.startsWith("!");
    boolean foldersOnly = line.endsWith("/");
    String body = line.substring(negated ? 1 : 0, line.length() - (foldersOnly ? 1 : 0));
    GitPattern pattern = GitPattern.of(body.substring(body.startsWith("/") ? 1 : 0));
    return new Rule(!negated, foldersOnly, body.contains("/"), pattern);
  }
}
