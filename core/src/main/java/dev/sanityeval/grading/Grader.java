package dev.sanityeval.grading;

import dev.sanityeval.environment.toolchain.TrialEnvironment;
import dev.sanityeval.support.io.FileTree;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/**
 * One way of grading, bound to one task or case. Creating one neither starts nor installs anything.
 * Each step throws {@link EnvironmentException} if this machine or the task is at fault.
 */
public interface Grader {
  /**
   * Installs what the task needs, and shows that the task works here. The proof is cached.
   *
   * @return what its trials will run in
   */
  TrialEnvironment prove(GradingServices services) throws IOException;

  /** Begins one trial. */
  GradingSession open(GradingServices services, TrialContext trial) throws IOException;

  /**
   * Grades a stored trial again.
   *
   * @throws InputException if the stored files are not what grading could have stored
   */
  Regrade regrade(GradingServices services, RecordedTrial stored) throws IOException;

  /** Why no trial of this task can be graded again, if none can. */
  default Optional<String> whyNoRegrade() {
    return Optional.empty();
  }

  /** The files that an agent gets and must not change. */
  default FileTree protectedFiles() {
    return FileTree.EMPTY;
  }

  /** A grader of a task folder, which has a reference solution and wrong ones to check it with. */
  interface OfTask extends Grader {
    /**
     * Carries out {@code task check} on a task that has a reference.
     *
     * @param repeat how often the reference must pass
     */
    TaskCheckResult check(GradingServices services, int repeat) throws IOException;
  }

  /**
   * @param differences from the stored result; empty if it is confirmed
   * @param otherConditions the stored trial's settings, where they are not those of this regrade
   * @param log what the tests printed
   */
  record Regrade(List<String> differences, List<String> otherConditions, String log) {}
}
