package dev.sanityeval.grading.workspace;

import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.FileTree;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A protected file that is no longer what the task gave.
 *
 * @param change such as {@code edited} or {@code replaced by a link}
 * @param actual null unless it is a regular file small enough to keep
 */
public record IntegrityViolation(
    String path, String change, FileData expected, boolean exists, @Nullable FileData actual) {
  private static final long MAX_KEPT_BYTES = 1 << 20;

  public static List<IntegrityViolation> find(WorkspaceReader workspace, FileTree protectedFiles)
      throws IOException {
    List<IntegrityViolation> violations = new ArrayList<>();
    Set<String> folders = new HashSet<>();
    for (Map.Entry<String, FileData> file : protectedFiles.files().entrySet()) {
      String path = file.getKey();
      FileData expected = file.getValue();
      WorkspaceReader.Entry entry = workspace.look(path, folders);
      boolean exists = !(entry instanceof WorkspaceReader.Missing);
      FileData actual = null;
      String change;
      if (expected.isLink()) {
        change = workspace.holds(path, entry, expected) ? null : exists ? "replaced" : "deleted";
        expected = new FileData(expected.bytes(), false);
      } else if (entry instanceof WorkspaceReader.Regular regular) {
        long maxBytes = Math.max(MAX_KEPT_BYTES, expected.bytes().length);
        actual = regular.size() <= maxBytes ? regular.read() : null;
        change =
            actual != null && Arrays.equals(actual.bytes(), expected.bytes()) ? null : "edited";
      } else if (entry instanceof WorkspaceReader.Other(String what)) {
        change = "replaced by " + what;
      } else {
        change = exists ? "replaced by a folder" : "deleted";
      }
      if (change != null) {
        violations.add(new IntegrityViolation(path, change, expected, exists, actual));
      }
    }
    return violations;
  }

  public static String describe(List<IntegrityViolation> violations) {
    return Wording.list(violations.stream().map(v -> v.path() + " was " + v.change()).toList(), 5);
  }
}
