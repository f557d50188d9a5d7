package dev.sanityeval.grade;

import dev.sanityeval.problem.Wording;
import dev.sanityeval.storage.FileData;
import dev.sanityeval.storage.FileTree;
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
public record Violation(
    String path, String change, FileData expected, boolean exists, @Nullable FileData actual) {
  private static final long MOST_KEPT_BYTES = 1 << 20;

  public static List<Violation> find(Workspace workspace, FileTree protectedFiles)
      throws IOException {
    List<Violation> violations = new ArrayList<>();
    Set<String> folders = new HashSet<>();
    for (Map.Entry<String, FileData> file : protectedFiles.files().entrySet()) {
      String path = file.getKey();
      FileData expected = file.getValue();
      Workspace.Entry entry = workspace.look(path, folders);
      if (expected.isLink()) {
        if (!workspace.holds(path, entry, expected)) {
          boolean exists = !(entry instanceof Workspace.Missing);
          violations.add(
              new Violation(
                  path,
                  exists ? "replaced" : "deleted",
                  new FileData(expected.bytes(), false),
                  exists,
                  null));
        }
        continue;
      }
      switch (entry) {
        case Workspace.Regular regular -> {
          boolean readable = regular.size() <= Math.max(MOST_KEPT_BYTES, expected.bytes().length);
          FileData actual = readable ? regular.read() : null;
          if (actual == null || !Arrays.equals(actual.bytes(), expected.bytes())) {
            violations.add(new Violation(path, "edited", expected, true, actual));
          }
        }
        case Workspace.Missing _ ->
            violations.add(new Violation(path, "deleted", expected, false, null));
        case Workspace.Folder _ ->
            violations.add(new Violation(path, "replaced by a folder", expected, true, null));
        case Workspace.Other(String what) ->
            violations.add(new Violation(path, "replaced by " + what, expected, true, null));
      }
    }
    return violations;
  }

  public static String describe(List<Violation> violations) {
    return Wording.list(violations.stream().map(v -> v.path() + " was " + v.change()).toList(), 5);
  }
}
