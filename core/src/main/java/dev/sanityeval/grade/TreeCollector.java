package dev.sanityeval.grade;

import dev.sanityeval.storage.FileData;
import dev.sanityeval.storage.FileTree;
import dev.sanityeval.task.Patch;
import dev.sanityeval.task.TaskContent;
import dev.sanityeval.toolchain.Toolchain;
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
final class TreeCollector implements Workspace.Visitor {
  private static final int MOST_FILES = 20_000;
  private static final long MOST_BYTES = 64L << 20;

  private final Workspace workspace;
  private final TaskContent content;
  private final Reach reach;
  private final Set<Path> ignored;
  private final Set<String> unseen;
  private final Map<String, FileData> files = new HashMap<>();
  private final List<String> leftBehind = new ArrayList<>();
  private long bytes;
  private boolean tooLarge;

  private TreeCollector(
      Workspace workspace, TaskContent content, Toolchain toolchain, Set<Path> ignored) {
    this.workspace = workspace;
    this.content = content;
    this.reach = new Reach(content, toolchain);
    this.ignored = ignored;
    unseen = new HashSet<>(content.stubs().paths());
  }

  static Solution collect(
      Workspace workspace, TaskContent content, Toolchain toolchain, Set<Path> ignored)
      throws IOException {
    TreeCollector collector = new TreeCollector(workspace, content, toolchain, ignored);
    return collector.result(workspace.walk(collector));
  }

  @Override
  public boolean visit(String path, Workspace.Entry entry) throws IOException {
    if (content.tests().has(path)) {
      return false;
    }
    if (reach.isSetupOutput(path)
        || (!ignored.isEmpty()
            && ignored.contains(workspace.root().resolve(path))
            && !content.stubs().hasBelow(path))) {
      unseen.remove(path);
      unseen.removeAll(content.stubs().files().subMap(path + "/", path + "0").keySet());
      return false;
    }
    if (entry instanceof Workspace.Folder) {
      return reach.enters(path) || leave(path + "/");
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
    return reach.takes(path) ? take(path, entry) : leave(path);
  }

  private boolean take(String path, Workspace.Entry entry) throws IOException {
    long size = entry instanceof Workspace.Regular file ? file.size() : 0;
    tooLarge |= size > MOST_BYTES - bytes || files.size() >= MOST_FILES;
    if (tooLarge) {
      return false;
    }
    Optional<FileData> data =
        entry instanceof Workspace.Regular file
            ? Optional.of(file.read())
            : workspace
                .link(path, entry)
                .filter(
                    link -> FileData.staysInside(path, link.text()) && Patch.canName(link.text()));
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
      if (reach.takes(path)) {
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
    List<String> listed = new ArrayList<>(leftBehind.stream().limit(Solution.MOST_LISTED).toList());
    if (leftBehind.size() > listed.size()) {
      listed.add("... and " + (leftBehind.size() - listed.size()) + " more");
    }
    return new Solution(
        refusal.isPresent() ? FileTree.EMPTY : new Patch(FileTree.of(files), deleted).stored(),
        listed,
        refusal);
  }
}
