package dev.sanityeval.grading.workspace;

import com.github.difflib.DiffUtils;
import com.github.difflib.UnifiedDiffUtils;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.FileTree;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Unified diffs of untrusted files. */
public final class Diffs {
  /** A diff takes quadratic time and memory. */
  private static final int MAX_LINES = 2_000;

  static final int MAX_FILES = 100;

  private Diffs() {}

  /** What a solution changes in the stubs, and adds to them. */
  public static String between(FileTree before, FileTree after) {
    List<String> changed =
        before.with(after).paths().stream()
            .filter(path -> !Arrays.equals(at(before, path).bytes(), at(after, path).bytes()))
            .toList();
    StringBuilder diff = new StringBuilder();
    for (String path : changed.subList(0, Math.min(changed.size(), MAX_FILES))) {
      String tooLong = "# " + path + " is too long for a diff\n";
      diff.append(of(path, at(before, path), at(after, path)).orElse(tooLong));
    }
    int more = changed.size() - MAX_FILES;
    return diff + (more > 0 ? "# and " + Wording.count(more, "more file") + "\n" : "");
  }

  private static FileData at(FileTree tree, String path) {
    return tree.files().getOrDefault(path, FileData.of(""));
  }

  /** Empty if either file is too long. */
  static Optional<String> of(String path, FileData before, FileData after) {
    List<String> old = lines(before);
    List<String> now = lines(after);
    if (Math.max(old.size(), now.size()) > MAX_LINES) {
      return Optional.empty();
    }
    List<String> diff =
        UnifiedDiffUtils.generateUnifiedDiff(
            "a/" + path, "b/" + path, old, DiffUtils.diff(old, now), 3);
    return Optional.of(String.join("\n", diff) + "\n");
  }

  /** Keeps each carriage return, so that a change of line endings shows. */
  private static List<String> lines(FileData file) {
    return file.bytes().length == 0
        ? List.of()
        : Pattern.compile("\n").splitAsStream(file.text()).limit(MAX_LINES + 1L).toList();
  }
}
