package dev.sanityeval.grading.workspace;

import static java.util.Comparator.comparing;

import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.FileTree;
import java.util.Arrays;
import java.util.List;

/** Unified diffs of untrusted files. */
public final class Diffs {
  static final int MAX_FILES = 100;

  private Diffs() {}

  /** What a solution changes in the stubs, and adds to them. */
  public static String between(FileTree before, FileTree after) {
    List<String> changed =
        before.with(after).paths().stream()
            .filter(path -> !Arrays.equals(at(before, path).bytes(), at(after, path).bytes()))
            // However many files are new, the edits to the task's own are shown.
            .sorted(comparing(path -> !before.has(path)))
            .toList();
    StringBuilder diff = new StringBuilder();
    for (String path : changed.subList(0, Math.min(changed.size(), MAX_FILES))) {
      diff.append(FileDiff.of(path, at(before, path), at(after, path)));
    }
    int more = changed.size() - MAX_FILES;
    return diff + (more > 0 ? "# and " + Wording.count(more, "more file") + "\n" : "");
  }

  private static FileData at(FileTree tree, String path) {
    return tree.files().getOrDefault(path, FileData.of(""));
  }
}
