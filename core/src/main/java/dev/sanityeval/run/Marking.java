package dev.sanityeval.run;

import dev.sanityeval.agent.Agent;
import dev.sanityeval.agent.Assignment;
import dev.sanityeval.agent.Work;
import dev.sanityeval.gateway.Budget;
import dev.sanityeval.grade.Solution;
import dev.sanityeval.grade.Workspace;
import dev.sanityeval.policy.Warden;
import dev.sanityeval.trace.Records;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Set;

/**
 * What differs between a task, which tests grade, and a case, which assertions do. It serves one
 * trial.
 */
interface Marking extends AutoCloseable {
  /**
   * Fills a new workspace, and says what the agent is to do there.
   *
   * @param ignored folders that are no part of it
   */
  Assignment stage(Path workspace, Set<Path> ignored, Warden warden, Budget budget)
      throws IOException;

  default Work work(Agent agent, Assignment assignment, Records records) throws IOException {
    return agent.work(assignment, records);
  }

  /** Takes what is to be graded, once nothing of the agent is running. */
  Solution collect(Workspace workspace, Set<Path> ignored) throws IOException;

  /** Puts its verdict in the findings. */
  void grade(Solution solution) throws IOException;

  @Override
  default void close() throws IOException {}
}
