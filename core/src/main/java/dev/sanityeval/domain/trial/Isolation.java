package dev.sanityeval.domain.trial;

import dev.sanityeval.environment.engine.ContainerImage;
import dev.sanityeval.environment.sandbox.MutableContainer;
import org.jspecify.annotations.Nullable;

/**
 * The confinement that a trial really had. A limit that was not enforced is null.
 *
 * @param sandbox {@code bwrap}, {@code docker}, {@code podman} or {@code none}
 * @param network {@code none}, {@code gateway}, {@code host}, or {@code open} for the engine's own
 */
public record Isolation(
    String sandbox,
    String network,
    @Nullable Long memoryBytes,
    @Nullable Integer pids,
    @Nullable Integer cpus,
    @Nullable String image,
    @Nullable String imageDigest) {
  public Isolation(
      String sandbox,
      String network,
      @Nullable Long memoryBytes,
      @Nullable Integer pids,
      @Nullable Integer cpus) {
    this(sandbox, network, memoryBytes, pids, cpus, null, null);
  }

  public Isolation in(@Nullable ContainerImage root) {
    return root == null
        ? this
        : new Isolation(sandbox, network, memoryBytes, pids, cpus, root.name(), root.digest());
  }

  /** A machine can only lower the limits. */
  public Isolation on(MutableContainer.@Nullable Config machine) {
    if (machine == null) {
      return this;
    }
    Double share = machine.limits().cpus();
    return new Isolation(
        sandbox,
        machine.online() ? "open" : network,
        memoryBytes == null ? null : machine.limits().memoryBytes(),
        pids,
        share == null ? cpus : Integer.valueOf((int) Math.ceil(share)),
        image,
        imageDigest);
  }

  /** How far a sandbox can reach. */
  public enum Network {
    NONE,
    GATEWAY,
    HOST
  }
}
