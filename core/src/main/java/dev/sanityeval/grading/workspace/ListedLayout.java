package dev.sanityeval.grading.workspace;

import dev.sanityeval.domain.task.SetupCommand;
import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.domain.task.TreePatch;
import dev.sanityeval.environment.toolchain.Toolchain;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.FileTree;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** A workspace of listed files. A solution is its stubs and any new source files, each whole. */
record ListedLayout(TaskContent content, Toolchain toolchain) implements WorkspaceLayout {
  private static final String TOO_LARGE = "the solution is over the limit of 2,000 files or 16 MiB";
  private static final int MAX_FILES_IN_PROMPT = 40;

  @Override
  public Solution collect(WorkspaceReader workspace, Set<Path> ignored) throws IOException {
    Solution.Builder solution = new Solution.Builder(2_000, 16L << 20, TOO_LARGE);
    for (String stub : content.stubs().paths()) {
      WorkspaceReader.Entry entry = workspace.look(stub);
      if (entry instanceof WorkspaceReader.Regular file) {
        solution.take(stub, file);
      } else if (!(entry instanceof WorkspaceReader.Missing)) {
        solution.leave(stub);
      }
    }
    FileTree given = content.visible();
    List<String> setupOutputs =
        toolchain.setupFor(content.task()).map(SetupCommand::outputs).orElse(List.of());
    boolean walkedAll =
        workspace.walk((path, entry) -> {
          if (given.has(path)
              || setupOutputs.contains(path)
              || ignored.contains(workspace.root().resolve(path))) {
            return false;
          }
          if (entry instanceof WorkspaceReader.Folder) {
            if (given.hasBelow(path) || !toolchain.sources().excludes(Path.of(path))) {
              return true;
            }
            solution.leave(path + "/");
          } else if (entry instanceof WorkspaceReader.Regular file && isNewSource(path)) {
            solution.take(path, file);
          } else {
            solution.leave(path);
          }
          return false;
        });
    return solution.build(walkedAll, UnaryOperator.identity());
  }

  /** Whether a file that is no stub is collected. */
  private boolean isNewSource(String path) {
    for (Path up = Path.of(path).getParent(); up != null; up = up.getParent()) {
      if (toolchain.sources().excludes(up)) {
        return false;
      }
    }
    return toolchain.sources().isSource(Path.of(path))
        && Stream.of(content.stubs(), content.tests(), content.hiddenTests(), content.support())
            .noneMatch(tree -> tree.clashesWith(path));
  }

  @Override
  public FileTree readStored(WorkspaceReader stored) throws IOException {
    Solution solution = collect(stored, Set.of());
    if (solution.refusal().isPresent()) {
      throw new InputException(solution.refusal().get());
    }
    // Collecting skips the task's own files silently, and none of those belongs here.
    List<String> extra = new ArrayList<>();
    stored.walk((path, entry) -> {
      if (!(entry instanceof WorkspaceReader.Folder) && !solution.files().has(path)) {
        extra.add(path);
      }
      return true;
    });
    if (!extra.isEmpty()) {
      throw Solution.holdsUncollectable(extra);
    }
    return solution.files();
  }

  @Override
  public FileTree solutionOf(FileTree overlay) {
    return content.stubs().with(overlay);
  }

  @Override
  public TreePatch patchOf(FileTree overlay) {
    return new TreePatch(overlay, new TreeSet<>());
  }

  @Override
  public FileTree filesOf(FileTree solution) {
    return solution;
  }

  @Override
  public List<String> uncollectable(FileTree overlay) {
    return overlay.paths().stream()
        .filter(path -> !content.stubs().has(path) && !isNewSource(path))
        .toList();
  }

  @Override
  public String editableKey() {
    return "files.stub";
  }

  @Override
  public String diff(FileTree solution) {
    return Diffs.between(content.stubs(), solution);
  }

  @Override
  public String promptRules() {
    return """
    - Write your solution in: %s. You may add source files.
    - Do not edit, move or delete: %s. A change to any of them fails the task.
    - Only the solution and new source files are graded. New tests, build files and build output are not.
    """
        .formatted(
            Wording.list(content.stubs().paths(), MAX_FILES_IN_PROMPT),
            Wording.list(content.protectedFiles().paths(), MAX_FILES_IN_PROMPT));
  }
}
