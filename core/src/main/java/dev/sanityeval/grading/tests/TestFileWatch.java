package dev.sanityeval.grading.tests;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.sanityeval.support.io.FileTree;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Finds the test files that were changed while the tests ran, even if they were put back. */
final class TestFileWatch {
  /** What happened to the files in one run. */
  record Changes(Set<String> rewritten, Set<String> deleted) {
    static final Changes NONE = new Changes(Set.of(), Set.of());
  }

  private static final Pattern FIXTURE = Pattern.compile("(^|/)(testdata|fixtures|__fixtures__)/");

  private final Path workspace;
  private final Predicate<String> strict;
  private final Map<String, Map<String, Object>> before = new TreeMap<>();

  /**
   * @param strict files that are watched by the time of their inode's last change. No program can
   *     set that time, but a {@code chmod} or a hard link moves it too.
   */
  TestFileWatch(Path workspace, Collection<String> paths, Predicate<String> strict) {
    this.workspace = workspace;
    this.strict = strict;
    paths.stream()
        .filter(path -> !FIXTURE.matcher(path).find())
        .forEach(path -> before.put(path, identity(path)));
  }

  /**
   * Watches the task's tests and support files that are code. Data may be a test's to write, and
   * only a reference shows which support files a whole build makes again.
   */
  static TestFileWatch of(PreparedTask task, TestScope scope, Path workspace) {
    if (scope == TestScope.PUBLIC || !task.spec().canary()) {
      return new TestFileWatch(workspace, List.of(), _ -> false);
    }
    FileTree tests = task.content().allTests();
    FileTree files = task.content().hasReference() ? task.content().support().with(tests) : tests;
    // A shell task's scripts are often made executable as they run.
    boolean hasReceipts = !task.toolchain().receipts().isEmpty();
    return new TestFileWatch(
        workspace,
        files.paths().stream()
            .filter(path -> task.toolchain().sources().isCode(Path.of(path)))
            .toList(),
        path -> hasReceipts && tests.has(path));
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
    String attributes = "unix:ino,size," + (strict.test(path) ? "ctime" : "lastModifiedTime");
    try {
      return Files.readAttributes(workspace.resolve(path), attributes, NOFOLLOW_LINKS);
    } catch (IOException _) {
      return Map.of();
    }
  }
}
