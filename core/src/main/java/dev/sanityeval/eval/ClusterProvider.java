package dev.sanityeval.eval;

import dev.sanityeval.domain.run.ClusterAddress;
import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.support.config.AgentCapabilities;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.errors.FailureKind;
import java.io.IOException;
import java.util.ServiceLoader;

/** Runs trials on other machines. The cluster module implements it as a Java service. */
public interface ClusterProvider {
  /**
   * Finds the implementation. Call it only for a command that uses a cluster, so that other
   * commands load none of its classes.
   *
   * @throws EnvironmentException if the cluster module is not on the class path
   */
  static ClusterProvider load() {
    return ServiceLoader.load(ClusterProvider.class)
        .findFirst()
        .orElseThrow(() ->
            new EnvironmentException(
                FailureKind.CLUSTER_MISSING,
                "this build of sanity has no cluster module. Run ./sanity, or the jar or archive of a release."));
  }

  /**
   * Connects as the coordinator of a run.
   *
   * @throws EnvironmentException unless the server, a worker and the store answer
   */
  ExecutionTarget connect(CommandContext context, ClusterAddress address);

  /**
   * Runs trials for coordinators, and returns after a signal.
   *
   * @throws EnvironmentException if the server, the store or the sandbox fails at the start
   */
  void runWorker(CommandContext context, ClusterAddress address, WorkerLimits limits)
      throws IOException;

  /**
   * What the owner of a worker's machine allows.
   *
   * @param slots how many trials may run at a time
   * @param permits what a run may give an agent, beyond that agent's own settings
   */
  record WorkerLimits(int slots, boolean noSandbox, AgentCapabilities permits) {}
}
