package dev.sanityeval.grading.cases;

import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.FileTree;
import java.util.List;
import java.util.Optional;

/**
 * A workspace as the agent left it.
 *
 * @param others what is there and was not kept: links, special files, what was over the limit, and
 *     empty folders, which have a final slash
 */
public record WorkspaceSnapshot(FileTree files, List<String> others) {
  boolean has(String path) {
    return files.has(path) || files.hasBelow(path) || !othersAt(path).isEmpty();
  }

  /** In a regrade these come from a result, so none may lead out of the workspace. */
  List<String> emptyFolders() {
    return others.stream()
        .filter(other -> other.endsWith("/"))
        .map(other -> other.replaceFirst("/$", ""))
        .filter(folder -> Fixtures.relative(folder + "/").equals(Optional.of(folder)))
        .toList();
  }

  List<String> notKept() {
    return others.stream().filter(other -> !other.endsWith("/")).toList();
  }

  /** Those at the path, or below it. */
  List<String> othersAt(String path) {
    return others.stream()
        .filter(other -> other.equals(path) || other.startsWith(path + "/"))
        .toList();
  }

  /** Why the path cannot be read as a file. */
  String whyUnreadable(String path) {
    String what =
        others.contains(path) ? "a link, a special file or too large to keep" : "a folder";
    return has(path) ? path + " is " + what : absence(path);
  }

  String absence(String path) {
    String present = files.paths().isEmpty() ? "no file" : Wording.list(files.paths(), 8);
    return "there is no " + path + "; the workspace has " + present;
  }
}
