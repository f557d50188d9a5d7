package dev.sanityeval.grading.workspace;

import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.FileTree;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * What is taken from a workspace to be graded.
 *
 * @param leftBehind what else is new there; a folder is named once, with a final slash
 * @param refusal why the workspace is too large to grade, if it is
 * @param violations the protected files that were changed
 */
public record Solution(
    FileTree files,
    List<String> leftBehind,
    Optional<String> refusal,
    List<IntegrityViolation> violations) {
  public static final String TOO_MANY_ENTRIES =
      "the workspace is over the limit of 100,000 files and folders";
  private static final int MAX_LISTED = 100;

  public Solution(FileTree files, List<String> leftBehind, Optional<String> refusal) {
    this(files, leftBehind, refusal, List.of());
  }

  public Solution with(List<IntegrityViolation> found) {
    return new Solution(files, leftBehind, refusal, found);
  }

  /**
   * Whether the workspace held these files and nothing new, but for the dot-files that a CLI makes.
   */
  public boolean isOnly(FileTree given) {
    return leftBehind.stream().allMatch(path -> path.startsWith("."))
        && files.hash().equals(given.hash());
  }

  static InputException holdsUncollectable(List<String> paths) {
    return new InputException(
        "solution/ holds what grading would have left behind: " + Wording.list(paths, 5));
  }

  /** Gathers files up to a limit, and the names of those that are left behind. */
  static final class Builder {
    private final int maxFiles;
    private final String overLimit;
    private final Map<String, FileData> files = new HashMap<>();
    private final List<String> leftBehind = new ArrayList<>();
    private long room;
    private boolean tooLarge;

    Builder(int maxFiles, long maxBytes, String overLimit) {
      this.maxFiles = maxFiles;
      this.overLimit = overLimit;
      room = maxBytes;
    }

    void take(String path, WorkspaceReader.Regular file) throws IOException {
      if (fits(file.size())) {
        files.put(path, file.read());
      }
    }

    void takeLink(String path, FileData link) {
      if (fits(0)) {
        files.put(path, link);
      }
    }

    private boolean fits(long size) {
      tooLarge |= size > room || files.size() >= maxFiles;
      room -= tooLarge ? 0 : size;
      return !tooLarge;
    }

    void leave(String path) {
      leftBehind.add(path);
    }

    /**
     * @param toStored gives the files the form in which they are stored
     */
    Solution build(boolean walkedAll, UnaryOperator<FileTree> toStored) {
      List<String> listed = new ArrayList<>(leftBehind.stream().limit(MAX_LISTED).toList());
      if (leftBehind.size() > MAX_LISTED) {
        listed.add("... and " + (leftBehind.size() - MAX_LISTED) + " more");
      }
      return tooLarge || !walkedAll
          ? new Solution(
              FileTree.EMPTY, listed, Optional.of(tooLarge ? overLimit : TOO_MANY_ENTRIES))
          : new Solution(toStored.apply(FileTree.of(files)), listed, Optional.empty());
    }
  }
}
