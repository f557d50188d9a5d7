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
      if (expected.isLink()) {
        if (!workspace.holds(path, entry, expected)) {
          boolean exists = !(entry instanceof WorkspaceReader.Missing);
          violations.add(
              new IntegrityViolation(
                  path,
                  exists ? "replaced" : "deleted",
                  new FileData(expected.bytes(), false),
                  exists,
                  null));
        }
        continue;
      }
      switch (entry) {
        case WorkspaceReader.Regular regular -> {
          boolean readable = regular.size() <= Math.max(MAX_KEPT_BYTES, expected.bytes().length);
          FileData actual = readable ? regular.read() : null;
          if (actual == null || !Arrays.equals(actual.bytes(), expected.bytes())) {
            violations.add(new IntegrityViolation(path, "edited", expected, true, actual));
          }
        }
        case WorkspaceReader.Missing _ ->
            violations.add(new IntegrityViolation(path, "deleted", expected, false, null));
        case WorkspaceReader.Folder _ ->
            violations.add(
                new IntegrityViolation(path, "replaced by a folder", expected, true, null));
        case WorkspaceReader.Other(String what) ->
            violations.add(
                new IntegrityViolation(path, "replaced by " + what, expected, true, null));
      }
    }
    return violations;
  }

  public static String describe(List<IntegrityViolation> violations) {
    return Wording.list(violations.stream().map(v -> v.path() + " was " + v.change()).toList(), 5);
  }
}
