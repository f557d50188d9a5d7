package dev.sanityeval.grading.workspace;

import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.domain.task.TreePatch;
import dev.sanityeval.support.io.FileData;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;

/** Takes from a workspace that is a whole tree only what differs from the task's. */
final class TreeCollector implements WorkspaceReader.Visitor {
  private static final int MAX_FILES = 20_000;
  private static final long MAX_BYTES = 64L << 20;

  private final WorkspaceReader workspace;
  private final TaskContent content;
  private final EditablePaths editablePaths;
  private final Set<Path> ignored;
  private final Set<String> unseen;
  private final Solution.Builder solution =
      new Solution.Builder(
          MAX_FILES,
          MAX_BYTES,
          "the solution changes more than the limit of 20,000 files or 64 MiB");

  TreeCollector(
      WorkspaceReader workspace,
      TaskContent content,
      EditablePaths editablePaths,
      Set<Path> ignored) {
    this.workspace = workspace;
    this.content = content;
    this.editablePaths = editablePaths;
    this.ignored = ignored;
    unseen = new HashSet<>(content.stubs().paths());
  }

  Solution collect() throws IOException {
    boolean walkedAll = workspace.walk(this);
    NavigableSet<String> deleted = new TreeSet<>();
    for (String path : walkedAll ? new TreeSet<>(unseen) : Set.<String>of()) {
      if (editablePaths.takes(path)) {
        deleted.add(path);
      } else {
        solution.leave(path);
      }
    }
    return solution.build(walkedAll, files -> new TreePatch(files, deleted).stored());
  }

  @Override
  public boolean visit(String path, WorkspaceReader.Entry entry) throws IOException {
    if (content.tests().has(path)) {
      return false;
    }
    if (editablePaths.isSetupOutput(path)
        || (!ignored.isEmpty()
            && ignored.contains(workspace.root().resolve(path))
            && !content.stubs().hasBelow(path))) {
      unseen.remove(path);
      unseen.removeAll(content.stubs().files().subMap(path + "/", path + "0").keySet());
      return false;
    }
    if (entry instanceof WorkspaceReader.Folder) {
      return editablePaths.enters(path) || leave(path + "/");
    }
    FileData given = content.stubs().files().get(path);
    if (given != null) {
      unseen.remove(path);
      if (workspace.holds(path, entry, given)) {
        return false;
      }
    }
    if (ignored.stream().anyMatch(workspace.root().resolve(path)::startsWith)) {
      return false;
    }
    return editablePaths.takes(path) ? take(path, entry) : leave(path);
  }

  private boolean take(String path, WorkspaceReader.Entry entry) throws IOException {
    if (entry instanceof WorkspaceReader.Regular file) {
      solution.take(path, file);
    } else {
      workspace
          .link(path, entry)
          .filter(link -> FileData.staysInside(path, link.text()) && TreePatch.canName(link.text()))
          .ifPresentOrElse(link -> solution.takeLink(path, link), () -> solution.leave(path));
    }
    return false;
  }

  private boolean leave(String path) {
    solution.leave(path);
    return false;
  }
}
