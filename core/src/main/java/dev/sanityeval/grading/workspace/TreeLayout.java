package dev.sanityeval.grading.workspace;

import static java.util.stream.Collectors.joining;

import dev.sanityeval.domain.task.PathPatterns;
import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.domain.task.TreePatch;
import dev.sanityeval.domain.task.WorkspaceSpec;
import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.FileTree;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A workspace that is a whole tree. A solution is only what changed, as a stored {@link TreePatch}.
 */
record TreeLayout(TaskContent content, WorkspaceSpec.Tree rules, EditablePaths editable)
    implements WorkspaceLayout {
  @Override
  public Solution collect(WorkspaceReader workspace, Set<Path> ignored) throws IOException {
    return new TreeCollector(workspace, content, editable, ignored).collect();
  }

  @Override
  public FileTree readStored(WorkspaceReader stored) throws IOException {
    Map<String, FileData> files = new HashMap<>();
    List<String> extra = new ArrayList<>();
    AtomicLong room = new AtomicLong(TaskContent.MAX_TREE_BYTES);
    boolean walkedAll =
        stored.walk((path, entry) -> {
          if (entry instanceof WorkspaceReader.Regular file && room.addAndGet(-file.size()) >= 0) {
            files.put(path, file.read());
          } else if (!(entry instanceof WorkspaceReader.Folder)) {
            extra.add(path);
          }
          return true;
        });
    FileTree solution = FileTree.of(files);
    extra.addAll(uncollectable(solution));
    if (!walkedAll || !extra.isEmpty()) {
      throw Solution.holdsUncollectable(extra);
    }
    return solution;
  }

  @Override
  public FileTree solutionOf(FileTree overlay) {
    return overlay;
  }

  @Override
  public TreePatch patchOf(FileTree overlay) {
    return TreePatch.read(overlay, "solution/");
  }

  @Override
  public FileTree filesOf(FileTree solution) {
    return patchOf(solution).applyTo(content.stubs());
  }

  @Override
  public List<String> uncollectable(FileTree overlay) {
    return patchOf(overlay).paths().stream().filter(path -> !editable.takes(path)).toList();
  }

  @Override
  public String editableKey() {
    return "workspace.editable";
  }

  @Override
  public String diff(FileTree solution) {
    return patchOf(solution).lines().stream()
            .limit(Diffs.MAX_FILES)
            .map(line -> "# " + line + "\n")
            .collect(joining())
        + Diffs.between(content.stubs(), filesOf(solution));
  }

  @Override
  public String promptRules() {
    PathPatterns patterns = rules.editable();
    return (patterns == null
            ? "- You may edit, rename and delete files, and add source files.\n"
            : "- You may edit, add, rename and delete the files that match these patterns, read as in a .gitignore: %s. Other changes are not graded.\n"
                .formatted(String.join(" ", patterns.texts())))
        + (content.tests().paths().isEmpty()
            ? ""
            : "- Do not edit, move or delete an existing file that matches: %s. A change to any of them fails the task.\n"
                .formatted(String.join(" ", rules.protectedFiles().texts())))
        + "- You may put tests of your own in new files. They are not graded, and neither is build output.\n"
        + (content.outdated().isEmpty()
            ? ""
            : "- Where an existing test contradicts the task, follow the task and leave that test as it is.\n");
  }
}
