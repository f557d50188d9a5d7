package dev.sanityeval.grading.workspace;

import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.domain.task.TreePatch;
import dev.sanityeval.support.errors.InputException;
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
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;

/**
 * A workspace of listed files. A solution is its stubs and the new files that they need, each
 * whole.
 */
record ListedLayout(TaskContent content, EditablePaths editable) implements WorkspaceLayout {
  private static final int MAX_FILES_IN_PROMPT = 40;

  /** A link to a file of the workspace is taken as a copy of that file. */
  @Override
  public Solution collect(WorkspaceReader workspace, Set<Path> ignored) throws IOException {
    SolutionCollector solution = new SolutionCollector(content, editable, SolutionLimit.LISTED);
    NewFile.Source source =
        (path, entry) -> workspace.resolve(path, entry).map(NewFile.OnDisk::new);
    for (String stub : content.stubs().paths()) {
      WorkspaceReader.Entry entry = workspace.look(stub);
      Optional<NewFile> file = source.at(stub, entry);
      if (file.isPresent()) {
        solution.require(stub, file.get());
      } else if (!(entry instanceof WorkspaceReader.Missing)) {
        solution.omit(stub, Omission.NOT_A_FILE);
      }
    }
    return solution.finish(workspace, ignored, List.of(), source, UnaryOperator.identity());
  }

  private boolean takes(String path) {
    return content.stubs().has(path) || editable.takes(path);
  }

  @Override
  public FileTree readStored(WorkspaceReader stored) throws IOException {
    Map<String, FileData> files = new HashMap<>();
    List<String> extra = new ArrayList<>();
    AtomicLong room = new AtomicLong(SolutionLimit.LISTED.bytes());
    boolean walkedAll =
        stored.walk((path, entry) -> {
          if (entry instanceof WorkspaceReader.Regular file && takes(path)) {
            if (room.addAndGet(-file.size()) < 0 || files.size() == SolutionLimit.LISTED.files()) {
              throw new InputException(SolutionLimit.LISTED.refusalAt(path));
            }
            files.put(path, file.read());
          } else if (!(entry instanceof WorkspaceReader.Folder)) {
            extra.add(path);
          }
          return true;
        });
    if (!walkedAll || !extra.isEmpty()) {
      throw walkedAll
          ? Solution.holdsUncollectable(extra)
          : new InputException(Solution.TOO_MANY_ENTRIES);
    }
    return FileTree.of(files);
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
    return overlay.paths().stream().filter(path -> !takes(path)).toList();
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
    - Write your solution in: %s. You may add source files, and data files that they read.
    - Do not edit, move or delete: %s. A change to any of them fails the task.
    - Only the solution and those new files are graded. New tests, build files and build output are not.
    """
            .formatted(
                Wording.list(content.stubs().paths(), MAX_FILES_IN_PROMPT),
                Wording.list(content.protectedFiles().paths(), MAX_FILES_IN_PROMPT))
        + editable.advice();
  }
}
