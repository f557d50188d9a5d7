package dev.sanityeval.grading.workspace;

import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.domain.task.TreePatch;
import dev.sanityeval.environment.toolchain.Toolchain;
import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.FileTree;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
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
  private final Map<String, FileData> files = new HashMap<>();
  private final List<String> leftBehind = new ArrayList<>();
  private long bytes;
  private boolean tooLarge;

  private TreeCollector(
      WorkspaceReader workspace, TaskContent content, Toolchain toolchain, Set<Path> ignored) {
    this.workspace = workspace;
    this.content = content;
    this.editablePaths = new EditablePaths(content, toolchain);
    this.ignored = ignored;
    unseen = new HashSet<>(content.stubs().paths());
  }

  static Solution collect(
      WorkspaceReader workspace, TaskContent content, Toolchain toolchain, Set<Path> ignored)
      throws IOException {
    TreeCollector collector = new TreeCollector(workspace, content, toolchain, ignored);
    return collector.result(workspace.walk(collector));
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
    long size = entry instanceof WorkspaceReader.Regular file ? file.size() : 0;
    tooLarge |= size > MAX_BYTES - bytes || files.size() >= MAX_FILES;
    if (tooLarge) {
      return false;
    }
    Optional<FileData> data =
        entry instanceof WorkspaceReader.Regular file
            ? Optional.of(file.read())
            : workspace
                .link(path, entry)
                .filter(link ->
                    FileData.staysInside(path, link.text()) && TreePatch.canName(link.text()));
    if (data.isEmpty()) {
      return leave(path);
    }
    bytes += size;
    files.put(path, data.get());
    return false;
  }

  private boolean leave(String path) {
    leftBehind.add(path);
    return false;
  }

  private Solution result(boolean walkedAll) {
    NavigableSet<String> deleted = new TreeSet<>();
    for (String path : walkedAll ? new TreeSet<>(unseen) : Set.<String>of()) {
      if (editablePaths.takes(path)) {
        deleted.add(path);
      } else {
        leave(path);
      }
    }
    Optional<String> refusal = Optional.empty();
    if (tooLarge) {
      refusal = Optional.of("the solution changes more than the limit of 20,000 files or 64 MiB");
    } else if (!walkedAll) {
      refusal = Optional.of(Solution.TOO_MANY_ENTRIES);
    }
    List<String> listed = new ArrayList<>(leftBehind.stream().limit(Solution.MAX_LISTED).toList());
    if (leftBehind.size() > listed.size()) {
      listed.add("... and " + (leftBehind.size() - listed.size()) + " more");
    }
    return new Solution(
        refusal.isPresent() ? FileTree.EMPTY : new TreePatch(FileTree.of(files), deleted).stored(),
        listed,
        refusal);
  }
}
