package dev.sanityeval.cluster;

import dev.sanityeval.domain.run.ClusterAddress;
import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.eval.ClusterProvider;
import dev.sanityeval.eval.ExecutionTarget;
import java.io.IOException;

/** The entry point of this module, which the core finds through {@code META-INF/services}. */
public final class TemporalClusterProvider implements ClusterProvider {
  @Override
  public ExecutionTarget connect(CommandContext context, ClusterAddress cluster) {
    return Coordinator.open(cluster, context);
  }

  @Override
  public void runWorker(CommandContext context, ClusterAddress cluster, WorkerLimits limits)
      throws IOException {
    Worker.serve(context, cluster, limits);
  }
}
