package dev.sanityeval.grading.tests;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Finds the test files that were changed while the tests ran, even if they were put back. It goes
 * by the time of an inode's last change, which no program can set.
 */
final class TestFileWatch {
  /** What happened to the files in one run. */
  record Changes(Set<String> rewritten, Set<String> deleted) {
    static final Changes NONE = new Changes(Set.of(), Set.of());
  }

  private final Path workspace;
  private final Map<String, Map<String, Object>> before = new TreeMap<>();

  TestFileWatch(Path workspace, Collection<String> paths) {
    this.workspace = workspace;
    paths.forEach(path -> before.put(path, identity(path)));
  }

  /** Watches the task's tests and support files that are code. Data may be a test's to write. */
  static TestFileWatch of(PreparedTask task, TestScope scope, Path workspace) {
    if (scope == TestScope.PUBLIC || !task.spec().canary()) {
      return new TestFileWatch(workspace, List.of());
    }
    Set<String> paths = task.content().support().with(task.content().allTests()).paths();
    return new TestFileWatch(
        workspace,
        paths.stream().filter(path -> task.toolchain().sources().isCode(Path.of(path))).toList());
  }

  /** Call it once no process is left. */
  Changes changes() {
    Changes changes = new Changes(new TreeSet<>(), new TreeSet<>());
    before.forEach((path, was) -> {
      Map<String, Object> now = identity(path);
      if (!now.equals(was)) {
        (now.isEmpty() ? changes.deleted() : changes.rewritten()).add(path);
      }
    });
    return changes;
  }

  private Map<String, Object> identity(String path) {
    try {
      return Files.readAttributes(workspace.resolve(path), "unix:ino,ctime,size", NOFOLLOW_LINKS);
    } catch (IOException _) {
      return Map.of();
    }
  }
}
