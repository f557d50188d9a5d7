package dev.sanityeval.environment.sandbox;

import dev.sanityeval.environment.engine.ContainerImage;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a sandbox holds beside the system's programs, a fresh HOME and a private /tmp.
 *
 * @param online whether it has the host's network
 * @param gatewaySocket a unix socket that it may reach through {@link Sandbox#gatewayUrl}
 */
public record SandboxSpec(
    Path workspace,
    List<Mount> mounts,
    ResourceLimits limits,
    boolean online,
    @Nullable Path gatewaySocket) {

  /** With no network and no gateway. */
  public static SandboxSpec sealed(Path workspace, List<Mount> mounts, ResourceLimits limits) {
    return new SandboxSpec(workspace, mounts, limits, false, null);
  }

  public SandboxSpec with(List<? extends Mount> more) {
    return new SandboxSpec(
        workspace,
        Stream.concat(mounts.stream(), more.stream()).toList(),
        limits,
        online,
        gatewaySocket);
  }

  public SandboxSpec withGateway(Path socket) {
    return new SandboxSpec(workspace, mounts, limits, online, socket);
  }

  public SandboxSpec withNetwork() {
    return new SandboxSpec(workspace, mounts, limits, true, gatewaySocket);
  }

  public Optional<ContainerImage> image() {
    return root().map(Mount.Root::image);
  }

  /** Where there is one, its config replaces the workspace and the limits. */
  public Optional<MutableContainer> mutableContainer() {
    return root().map(Mount.Root::mutableContainer);
  }

  private Optional<Mount.Root> root() {
    return mounts.stream()
        .filter(Mount.Root.class::isInstance)
        .map(Mount.Root.class::cast)
        .findFirst();
  }
}
