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
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A workspace that is a whole tree. A solution is only what changed, as a stored {@link TreePatch}.
 */
record TreeLayout(TaskContent content, WorkspaceSpec.Tree rules, EditablePaths editable)
    implements WorkspaceLayout {
  private static final String TOO_LARGE =
      "the solution changes more than the limit of 20,000 files or 64 MiB";

  /** Takes only what differs from the task's tree. */
  @Override
  public Solution collect(WorkspaceReader workspace, Set<Path> ignored) throws IOException {
    Solution.Builder solution = new Solution.Builder(20_000, 64L << 20, TOO_LARGE);
    NavigableSet<String> unseen = new TreeSet<>(content.stubs().paths());
    boolean walkedAll =
        workspace.walk((path, entry) -> {
          if (content.tests().has(path)) {
            return false;
          }
          Path absolute = workspace.root().resolve(path);
          if (editable.isSetupOutput(path)
              || (ignored.contains(absolute) && !content.stubs().hasBelow(path))) {
            unseen.remove(path);
            unseen.subSet(path + "/", path + "0").clear();
          } else if (entry instanceof WorkspaceReader.Folder) {
            if (editable.enters(path)) {
              return true;
            }
            solution.leave(path + "/");
          } else {
            unseen.remove(path);
            FileData given = content.stubs().files().get(path);
            boolean unchanged = given != null && workspace.holds(path, entry, given);
            if (!unchanged && ignored.stream().noneMatch(absolute::startsWith)) {
              collectFile(workspace, path, entry, solution);
            }
          }
          return false;
        });
    NavigableSet<String> deleted = new TreeSet<>();
    for (String path : walkedAll ? unseen : Set.<String>of()) {
      if (editable.takes(path)) {
        deleted.add(path);
      } else {
        solution.leave(path);
      }
    }
    return solution.build(walkedAll, files -> new TreePatch(files, deleted).stored());
  }

  private void collectFile(
      WorkspaceReader workspace,
      String path,
      WorkspaceReader.Entry entry,
      Solution.Builder solution)
      throws IOException {
    if (!editable.takes(path)) {
      solution.leave(path);
    } else if (entry instanceof WorkspaceReader.Regular file) {
      solution.take(path, file);
    } else {
      workspace
          .link(path, entry)
          .filter(link -> FileData.staysInside(path, link.text()) && TreePatch.canName(link.text()))
          .ifPresentOrElse(link -> solution.takeLink(path, link), () -> solution.leave(path));
    }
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
