package dev.sanityeval.grading.workspace;

import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.FileTree;
import java.util.List;
import java.util.Optional;

/**
 * What is taken from a workspace to be graded.
 *
 * @param leftBehind what else is new there; a folder is named once, with a final slash
 * @param refusal why the workspace is too large to grade, if it is
 * @param violations the protected files that were changed
 * @param candidates what it was chosen from; empty for a refusal, and for graders that take all
 */
public record Solution(
    FileTree files,
    List<String> leftBehind,
    Optional<String> refusal,
    List<IntegrityViolation> violations,
    Optional<Candidates> candidates) {
  public static final String TOO_MANY_ENTRIES =
      "the workspace is over the limit of 100,000 files and folders";

  public Solution(FileTree files, List<String> leftBehind, Optional<String> refusal) {
    this(files, leftBehind, refusal, List.of(), Optional.empty());
  }

  public Solution with(List<IntegrityViolation> found) {
    return new Solution(files, leftBehind, refusal, found, candidates);
  }

  /**
   * Whether the workspace held these files and nothing new, but for the dot-files that a CLI makes.
   */
  public boolean isOnly(FileTree given) {
    return leftBehind.stream().allMatch(path -> path.startsWith("."))
        && files.hash().equals(given.hash());
  }

  /**
   * For a solution that failed, the files that may be why its run differs from the agent's own.
   *
   * @param output what the tests printed
   * @param nonePassed whether no public test passed
   */
  public Optional<String> hint(String output, boolean nonePassed) {
    return candidates.flatMap(all -> all.hint(files, output, nonePassed));
  }

  static InputException holdsUncollectable(List<String> paths) {
    return new InputException(
        "solution/ holds what grading would have left behind: " + Wording.list(paths, 5));
  }
}
