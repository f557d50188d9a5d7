package dev.sanityeval.attest;

import dev.sanityeval.grade.Solution;
import dev.sanityeval.grade.Workspace;
import dev.sanityeval.problem.InputException;
import dev.sanityeval.problem.Wording;
import dev.sanityeval.storage.FileData;
import dev.sanityeval.storage.FileTree;
import dev.sanityeval.task.TaskContent;
import dev.sanityeval.toolchain.Toolchain;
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
  private static final int MOST_NAMED = 5;

  private StoredSolution() {}

  /**
   * @throws InputException if it is not what grading could have stored, or not what the journal
   *     names
   */
  static FileTree read(Path run, Claim claim, TaskContent content, Toolchain toolchain)
      throws IOException {
    String path = claim.planned().folder() + "/solution";
    FileTree files =
        switch (Workspace.ofUser(run).look(path)) {
          case Workspace.Folder _ ->
              collect(Workspace.ofUser(run.resolve(path)), content, toolchain);
          // Git and some archives drop an empty folder.
          case Workspace.Missing _ -> FileTree.EMPTY;
          case Workspace.Regular _, Workspace.Other _ ->
              throw new InputException("solution/ is not a folder of the run");
        };
    if (!files.hash().equals(claim.entry().solutionHash())) {
      throw new InputException("solution/ does not have the journal's solution_hash");
    }
    return files;
  }

  private static FileTree collect(Workspace stored, TaskContent content, Toolchain toolchain)
      throws IOException {
    if (content.tree().isPresent()) {
      return patch(stored, content, toolchain);
    }
    Solution solution = Solution.collect(stored, content, toolchain, Set.of());
    if (solution.refusal().isPresent()) {
      throw new InputException(solution.refusal().get());
    }
    // Collecting passes over the task's own files in silence, and none belongs here.
    List<String> strays = new ArrayList<>();
    stored.walk((path, entry) -> {
      if (!(entry instanceof Workspace.Folder) && !solution.files().has(path)) {
        strays.add(path);
      }
      return true;
    });
    if (!strays.isEmpty()) {
      throw new InputException(
          "solution/ holds what grading would have left behind: "
              + Wording.list(strays, MOST_NAMED));
    }
    return solution.files();
  }

  private static FileTree patch(Workspace stored, TaskContent content, Toolchain toolchain)
      throws IOException {
    Map<String, FileData> files = new HashMap<>();
    List<String> strays = new ArrayList<>();
    AtomicLong room = new AtomicLong(TaskContent.MOST_TREE_BYTES);
    boolean walkedAll =
        stored.walk((path, entry) -> {
          if (entry instanceof Workspace.Regular file && room.addAndGet(-file.size()) >= 0) {
            files.put(path, file.read());
          } else if (!(entry instanceof Workspace.Folder)) {
            strays.add(path);
          }
          return true;
        });
    FileTree solution = FileTree.of(files);
    strays.addAll(Solution.outOfReach(solution, content, toolchain));
    if (!walkedAll || !strays.isEmpty()) {
      throw new InputException(
          "solution/ holds what grading would have left behind: "
              + Wording.list(strays, MOST_NAMED));
    }
    return solution;
  }
}
