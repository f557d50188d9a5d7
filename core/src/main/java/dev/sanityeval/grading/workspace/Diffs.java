package dev.sanityeval.grading.workspace;

import static java.util.stream.Collectors.joining;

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
  /** A diff takes time and memory by the square of its length. */
  private static final int MAX_LINES = 2_000;

  static final int MAX_FILES = 100;

  private Diffs() {}

  /** What a solution changes in the stubs, and adds to them. */
  public static String between(FileTree before, FileTree after) {
    FileData none = FileData.of("");
    List<String> changed =
        before.with(after).paths().stream()
            .filter(path ->
                !Arrays.equals(
                    before.files().getOrDefault(path, none).bytes(),
                    after.files().getOrDefault(path, none).bytes()))
            .toList();
    return changed.stream()
            .limit(MAX_FILES)
            .map(path ->
                of(
                        path,
                        before.files().getOrDefault(path, none),
                        after.files().getOrDefault(path, none))
                    .orElse("# " + path + " is too long for a diff\n"))
            .collect(joining())
        + (changed.size() > MAX_FILES
            ? "# and " + Wording.count(changed.size() - MAX_FILES, "more file") + "\n"
            : "");
  }

  /** Empty if either file is too long. */
  static Optional<String> of(String path, FileData before, FileData after) {
    List<String> old = lines(before);
    List<String> now = lines(after);
    return Math.max(old.size(), now.size()) > MAX_LINES
        ? Optional.empty()
        : Optional.of(
            String.join(
                    "\n",
                    UnifiedDiffUtils.generateUnifiedDiff(
                        "a/" + path, "b/" + path, old, DiffUtils.diff(old, now), 3))
                + "\n");
  }

  /** Keeps each carriage return, so that a change of line endings shows. */
  private static List<String> lines(FileData file) {
    return file.bytes().length == 0
        ? List.of()
        : Pattern.compile("\n").splitAsStream(file.text()).limit(MAX_LINES + 1L).toList();
  }
}
