package dev.sanityeval.grading.cases.run;

import dev.sanityeval.domain.trial.CaseMode;
import dev.sanityeval.grading.cases.Case;
import dev.sanityeval.grading.workspace.Solution;
import dev.sanityeval.grading.workspace.WorkspaceReader;
import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.FileTree;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** Takes from a workspace what a case's assertions may need: any regular file, up to a limit. */
final class CaseFileCollector {
  /** Twice what the fixtures may take. */
  private static final int MAX_FILES = 4_000;

  private static final long MAX_BYTES = 32L << 20;
  private static final int MAX_LISTED = 500;

  private CaseFileCollector() {}

  /**
   * What assertions name comes first, then the fixtures, and then what lies nearest the top.
   *
   * @param ignored folders that are no part of the workspace
   */
  static Solution collect(WorkspaceReader workspace, Case subject, CaseMode mode, Set<Path> ignored)
      throws IOException {
    NavigableMap<String, WorkspaceReader.Entry> entries = new TreeMap<>();
    boolean walkedAll =
        workspace.walk((path, entry) -> {
          boolean wanted =
              !ignored.contains(workspace.root().resolve(path))
                  || subject.fixtures().hasBelow(path);
          if (wanted) {
            entries.put(path, entry);
          }
          return wanted;
        });
    if (!walkedAll) {
      return new Solution(FileTree.EMPTY, List.of(), Optional.of(Solution.TOO_MANY_ENTRIES));
    }
    List<String> watched = subject.watchedPaths(mode);
    Map<Integer, List<String>> byRank = new TreeMap<>();
    for (String path : entries.keySet()) {
      boolean belowWatched = watched.stream().anyMatch(one -> path.startsWith(one + "/"));
      int depth = belowWatched ? -1 : Path.of(path).getNameCount();
      int rank = watched.contains(path) ? -3 : subject.fixtures().has(path) ? -2 : depth;
      byRank.computeIfAbsent(rank, _ -> new ArrayList<>()).add(path);
    }
    Map<String, FileData> files = new HashMap<>();
    List<String> others = new ArrayList<>();
    long room = MAX_BYTES;
    for (String path : byRank.values().stream().flatMap(List::stream).toList()) {
      WorkspaceReader.Entry entry = entries.get(path);
      if (entry instanceof WorkspaceReader.Regular file
          && file.size() <= room
          && files.size() < MAX_FILES) {
        room -= file.size();
        files.put(path, file.read());
      } else if (!(entry instanceof WorkspaceReader.Folder)) {
        others.add(path);
      } else if (entries.subMap(path + "/", path + "0").isEmpty()) {
        // '0' is the character after '/'.
        others.add(path + "/");
      }
    }
    return new Solution(
        FileTree.of(files), others.stream().limit(MAX_LISTED).toList(), Optional.empty());
  }
}
