package dev.sanityeval.results.attest;

import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.environment.toolchain.Toolchain;
import dev.sanityeval.grading.workspace.Solution;
import dev.sanityeval.grading.workspace.WorkspaceReader;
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
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;

/** Reads a trial's solution/ by the rules that collected it from the agent's workspace. */
final class StoredSolution {
  private static final int MAX_NAMED = 5;

  private StoredSolution() {}

  /**
   * @throws InputException if it is not what grading could have stored, or not what the journal
   *     names
   */
  static FileTree read(
      Path run, RecordedVerdict recordedVerdict, TaskContent content, Toolchain toolchain)
      throws IOException {
    String path = recordedVerdict.planned().folder() + "/solution";
    FileTree files =
        switch (WorkspaceReader.ofUser(run).look(path)) {
          case WorkspaceReader.Folder _ ->
              collect(WorkspaceReader.ofUser(run.resolve(path)), content, toolchain);
          // Git and some archives drop an empty folder.
          case WorkspaceReader.Missing _ -> FileTree.EMPTY;
          case WorkspaceReader.Regular _, WorkspaceReader.Other _ ->
              throw new InputException("solution/ is not a folder of the run");
        };
    if (!files.hash().equals(recordedVerdict.entry().solutionHash())) {
      throw new InputException("solution/ does not have the journal's solution_hash");
    }
    return files;
  }

  private static FileTree collect(WorkspaceReader stored, TaskContent content, Toolchain toolchain)
      throws IOException {
    if (content.tree().isPresent()) {
      return patch(stored, content, toolchain);
    }
    Solution solution = Solution.collect(stored, content, toolchain, Set.of());
    if (solution.refusal().isPresent()) {
      throw new InputException(solution.refusal().get());
    }
    // Collecting passes over the task's own files in silence, and none belongs here.
    List<String> orphans = new ArrayList<>();
    stored.walk((path, entry) -> {
      if (!(entry instanceof WorkspaceReader.Folder) && !solution.files().has(path)) {
        orphans.add(path);
      }
      return true;
    });
    if (!orphans.isEmpty()) {
      throw new InputException(
          "solution/ holds what grading would have left behind: "
              + Wording.list(orphans, MAX_NAMED));
    }
    return solution.files();
  }

  private static FileTree patch(WorkspaceReader stored, TaskContent content, Toolchain toolchain)
      throws IOException {
    Map<String, FileData> files = new HashMap<>();
    List<String> orphans = new ArrayList<>();
    AtomicLong room = new AtomicLong(TaskContent.MAX_TREE_BYTES);
    boolean walkedAll =
        stored.walk((path, entry) -> {
          if (entry instanceof WorkspaceReader.Regular file && room.addAndGet(-file.size()) >= 0) {
            files.put(path, file.read());
          } else if (!(entry instanceof WorkspaceReader.Folder)) {
            orphans.add(path);
          }
          return true;
        });
    FileTree solution = FileTree.of(files);
    orphans.addAll(Solution.outOfReach(solution, content, toolchain));
    if (!walkedAll || !orphans.isEmpty()) {
      throw new InputException(
          "solution/ holds what grading would have left behind: "
              + Wording.list(orphans, MAX_NAMED));
    }
    return solution;
  }
}
