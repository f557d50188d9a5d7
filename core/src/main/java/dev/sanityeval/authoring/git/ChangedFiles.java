package dev.sanityeval.authoring.git;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import dev.sanityeval.authoring.project.ProjectDetector;
import dev.sanityeval.authoring.project.ProjectSetup;
import dev.sanityeval.authoring.prompt.CommitDiff;
import dev.sanityeval.domain.task.TreePatch;
import dev.sanityeval.environment.toolchain.InlineTestRule;
import dev.sanityeval.grading.workspace.EditablePaths;
import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.FileTree;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * One change, sorted into the parts of a task. The base is the workspace, the tests are hidden, and
 * the rest is the reference.
 */
final class ChangedFiles {
  final ProjectSetup setup;
  final FileRoles roles;
  final Checkouts.Checkout base;

  /** The base, with the change's dependencies declared. */
  final FileTree workspace;

  /** The manifests and lock files that the change edits, and that the agent gets edited. */
  final List<String> given;

  final CommitDiff diff;

  private final FileTree changed;
  private final NavigableSet<String> deleted = new TreeSet<>();
  private final Set<String> withInlineTests = new HashSet<>();

  /**
   * @param way how the newest commit is tested
   * @throws InputException if a task cannot hold the files, or their runtime cannot be had
   */
  ChangedFiles(Change change, SourceRepository source, ProjectDetector.Way way) throws IOException {
    base = source.checkouts.of(requireNonNull(change.base()));
    FileTree before = base.files();
    FileTree after = source.checkouts.of(change.commit().id()).files();
    setup = source.detector.setup(source.detector.like(way, after), after);
    roles = source.options.rolesIn(after, setup);

    List<String> submodules = submodulesOf(after);
    Predicate<String> isGiven =
        path -> setup.isManifest(path) || submodules.stream().anyMatch(path::startsWith);
    FileTree differing =
        after.without(path -> before.has(path) && file(before, path).sameAs(file(after, path)));
    given = differing.paths().stream().filter(isGiven).toList();
    workspace =
        before
            .without(path -> isGiven.test(path) && !after.has(path))
            .replacing(differing.without(isGiven.negate()))
            .with(setup.wrapperFor(before));
    changed = differing.without(isGiven);
    workspace.paths().stream().filter(path -> !after.has(path)).forEach(deleted::add);
    diff = sort();
  }

  private static List<String> submodulesOf(FileTree tree) {
    String modules = tree.files().getOrDefault(".gitmodules", FileData.of("")).text();
    return Pattern.compile("(?m)^\\s*path\\s*=\\s*(.*\\S)")
        .matcher(modules)
        .results()
        .map(found -> found.group(1) + "/")
        .toList();
  }

  private static FileData file(FileTree tree, String path) {
    return requireNonNull(tree.files().get(path));
  }

  private CommitDiff sort() {
    Map<String, FileData> sourceBefore = new HashMap<>();
    Map<String, FileData> sourceAfter = new HashMap<>();
    Map<String, FileData> testsBefore = new HashMap<>();
    Map<String, FileData> testsAfter = new HashMap<>();
    InlineTestRule rule = setup.toolchain().inlineTests();
    changed
        .files()
        .forEach((path, now) -> {
          FileData old = workspace.files().getOrDefault(path, FileData.of(""));
          if (roles.isTest(path)) {
            testsBefore.put(path, old);
            testsAfter.put(path, now);
          } else if (roles.isSource(path)
              && rule != null
              && setup.toolchain().sources().isCode(Path.of(path))) {
            InlineTestRule.Parts was = rule.split(old);
            InlineTestRule.Parts is = rule.split(now);
            sourceBefore.put(path, was.with("", old));
            sourceAfter.put(path, is.with("", now));
            if (!was.tests().equals(is.tests())) {
              withInlineTests.add(path);
              testsBefore.put(path, new FileData(was.tests().getBytes(ISO_8859_1), false));
              testsAfter.put(path, new FileData(is.tests().getBytes(ISO_8859_1), false));
            }
          } else if (roles.isSource(path)) {
            sourceBefore.put(path, old);
            sourceAfter.put(path, now);
          }
        });
    return new CommitDiff(
        workspace,
        FileTree.of(sourceBefore),
        FileTree.of(sourceAfter),
        FileTree.of(testsBefore),
        FileTree.of(testsAfter),
        changed.without(path -> !roles.isProse(path)));
  }

  boolean changesCode() {
    return deleted.stream().anyMatch(roles::isSource) || diff.changesCode();
  }

  /** These of the changed test files, with the changed settings of the test runner. */
  FileTree hidden(FileTree tests) {
    FileTree settings =
        changed.without(
            path -> !roles.isSetting(path) || path.matches("(.*/)?\\.[^/]*/.*|mvnw|gradlew"));
    return settings.with(tests.without(withInlineTests::contains));
  }

  /** Of these changed tests, those that lie inside source files. */
  FileTree hiddenInline(FileTree tests) {
    return tests.without(path -> !withInlineTests.contains(path));
  }

  /** The test files that the change deletes. */
  List<String> outdated() {
    return deleted.stream().filter(roles::isTest).toList();
  }

  /** Only what would be collected from an agent too. */
  TreePatch reference(EditablePaths editable) {
    NavigableSet<String> gone = new TreeSet<>(deleted);
    gone.removeIf(path -> !editable.takes(path));
    return new TreePatch(changed.without(path -> !editable.takes(path)), gone);
  }
}
