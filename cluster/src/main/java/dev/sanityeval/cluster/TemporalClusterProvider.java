package dev.sanityeval.cluster;

import dev.sanityeval.config.Allowances;
import dev.sanityeval.run.ClusterProvider;
import dev.sanityeval.run.Context;
import dev.sanityeval.run.Hub;
import dev.sanityeval.run.Workplace;
import java.io.IOException;

/** The entry point of this module, which the core finds through {@code META-INF/services}. */
public final class TemporalClusterProvider implements ClusterProvider {
  @Override
  public Workplace connect(Context context, Hub hub) {
    return Coordinator.open(hub, context);
  }

  @Override
  public void runWorker(Context context, Hub hub, int slots, boolean noSandbox, Allowances permits)
      throws IOException {
    Worker.serve(context, hub, new Worker.Terms(slots, noSandbox, permits));
  }
}
