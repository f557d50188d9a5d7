package dev.sanityeval.grading.reward;

import dev.sanityeval.domain.trial.Isolation;
import dev.sanityeval.environment.engine.ContainerImage;
import dev.sanityeval.environment.sandbox.Invocation;
import dev.sanityeval.environment.sandbox.Mount;
import dev.sanityeval.environment.sandbox.MutableContainer;
import dev.sanityeval.environment.sandbox.Sandbox;
import dev.sanityeval.environment.toolchain.TrialEnvironment;
import java.time.Duration;
import java.util.List;

/** One trial's own container, whose whole file system the agent may change. */
record ContainerEnvironment(
    String version, ContainerImage image, MutableContainer container, boolean hasCredentialsInside)
    implements TrialEnvironment {
  @Override
  public List<Mount> mounts() {
    return List.of(container.mount());
  }

  @Override
  public Invocation invocation(Sandbox sandbox, List<String> command, Duration timeout) {
    return Invocation.of(command, timeout);
  }

  @Override
  public boolean isOnline() {
    return container.config().online();
  }

  @Override
  public Isolation isolation(Isolation ofBackend) {
    return TrialEnvironment.super.isolation(container.config().applyTo(ofBackend));
  }
}
