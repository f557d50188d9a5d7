package dev.sanityeval.grading.workspace;

import dev.sanityeval.domain.task.SetupCommand;
import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.domain.trial.TestStatus;
import dev.sanityeval.environment.toolchain.SourceRules;
import dev.sanityeval.environment.toolchain.Toolchain;
import dev.sanityeval.grading.Verdict;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.FileTree;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What is taken from a workspace to be graded: the stubs, and new source files. Of a tree, it is a
 * stored {@link Patch}.
 *
 * @param leftBehind what else is new there; a folder is named once, with a final slash
 * @param refusal why the workspace is too large to grade, if it is
 */
public record Solution(FileTree files, List<String> leftBehind, Optional<String> refusal) {
  private static final int MAX_FILES = 2_000;
  private static final long MAX_BYTES = 16L << 20;
  static final int MAX_LISTED = 100;
  static final String TOO_MANY_ENTRIES =
      "the workspace is over the limit of 100,000 files and folders";

  /**
   * @param ignored folders that are no part of the workspace
   */
  public static Solution collect(
      WorkspaceReader workspace, TaskContent content, Toolchain toolchain, Set<Path> ignored)
      throws IOException {
    if (content.tree().isPresent()) {
      return TreeCollector.collect(workspace, content, toolchain, ignored);
    }
    Collector collector = new Collector(workspace, content, toolchain, ignored);
    for (String stub : content.stubs().paths()) {
      WorkspaceReader.Entry entry = workspace.look(stub);
      if (entry instanceof WorkspaceReader.Regular file) {
        collector.take(stub, file);
      } else if (!(entry instanceof WorkspaceReader.Missing)) {
        collector.leave(stub);
      }
    }
    boolean walkedAll = workspace.walk(collector);
    return collector.result(walkedAll);
  }

  /**
   * For a solution that fails every public test, a likely cause: code that was taken for a test.
   */
  public Optional<String> hint(Verdict verdict, SourceRules rules) {
    List<String> code = leftBehind.stream().filter(path -> rules.isCode(Path.of(path))).toList();
    boolean nonePassed =
        verdict.tests().stream()
            .noneMatch(test -> !test.hidden() && test.status() == TestStatus.PASSED);
    return nonePassed && !code.isEmpty() && !verdict.passed()
        ? Optional.of("left behind as a test or build file: " + Wording.list(code, 3))
        : Optional.empty();
  }

  /** Those of these files that an agent could not hand in. */
  public static List<String> outOfReach(FileTree files, TaskContent content, Toolchain toolchain) {
    if (content.tree().isPresent()) {
      return new EditablePaths(content, toolchain).beyond(files);
    }
    return files.paths().stream()
        .filter(
            path -> !content.stubs().has(path) && !wouldTake(path, content, toolchain.sources()))
        .toList();
  }

  /** Whether a file that is no stub would be taken. */
  private static boolean wouldTake(String path, TaskContent content, SourceRules rules) {
    for (Path up = Path.of(path).getParent(); up != null; up = up.getParent()) {
      if (rules.excludes(up)) {
        return false;
      }
    }
    return rules.isSource(Path.of(path))
        && Stream.of(content.stubs(), content.tests(), content.hiddenTests(), content.support())
            .noneMatch(tree -> tree.clashesWith(path));
  }

  private static final class Collector implements WorkspaceReader.Visitor {
    private final WorkspaceReader workspace;
    private final TaskContent content;
    private final FileTree given;
    private final SourceRules rules;
    private final List<String> setupOutputs;
    private final Set<Path> ignored;
    private final Map<String, FileData> files = new HashMap<>();
    private final List<String> leftBehind = new ArrayList<>();
    private int left;
    private long bytes;
    private boolean tooLarge;

    Collector(
        WorkspaceReader workspace, TaskContent content, Toolchain toolchain, Set<Path> ignored) {
      this.workspace = workspace;
      this.content = content;
      this.given = content.visible();
      this.rules = toolchain.sources();
      this.setupOutputs =
          toolchain.setupFor(content.task()).map(SetupCommand::outputs).orElse(List.of());
      this.ignored = ignored;
    }

    @Override
    public boolean visit(String path, WorkspaceReader.Entry entry) throws IOException {
      if (given.has(path)
          || setupOutputs.contains(path)
          || ignored.contains(workspace.root().resolve(path))) {
        return false;
      }
      if (entry instanceof WorkspaceReader.Folder) {
        if (given.hasBelow(path) || !rules.excludes(Path.of(path))) {
          return true;
        }
        leave(path + "/");
      } else if (entry instanceof WorkspaceReader.Regular file && wouldTake(path, content, rules)) {
        take(path, file);
      } else {
        leave(path);
      }
      return false;
    }

    void take(String path, WorkspaceReader.Regular file) throws IOException {
      tooLarge |= file.size() > MAX_BYTES - bytes || files.size() >= MAX_FILES;
      if (!tooLarge) {
        bytes += file.size();
        files.put(path, file.read());
      }
    }

    void leave(String path) {
      if (++left <= MAX_LISTED) {
        leftBehind.add(path);
      }
    }

    Solution result(boolean walkedAll) {
      if (left > MAX_LISTED) {
        leftBehind.add("... and " + (left - MAX_LISTED) + " more");
      }
      Optional<String> refusal = Optional.empty();
      if (tooLarge) {
        refusal = Optional.of("the solution is over the limit of 2,000 files or 16 MiB");
      } else if (!walkedAll) {
        refusal = Optional.of(TOO_MANY_ENTRIES);
      }
      return new Solution(
          refusal.isPresent() ? FileTree.EMPTY : FileTree.of(files), leftBehind, refusal);
    }
  }
}
