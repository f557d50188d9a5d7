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
 * @param separateStreams whether a command may have a streamed stdin or a stderr of its own, which
 *     costs bubblewrap a mount
 */
public record SandboxSpec(
    Path workspace,
    List<Mount> mounts,
    ResourceLimits limits,
    boolean online,
    @Nullable Path gatewaySocket,
    boolean separateStreams) {

  /** With no network and no gateway. */
  public static SandboxSpec sealed(Path workspace, List<Mount> mounts, ResourceLimits limits) {
    return new SandboxSpec(workspace, mounts, limits, false, null, false);
  }

  public SandboxSpec with(List<? extends Mount> more) {
    List<Mount> all = Stream.concat(mounts.stream(), more.stream()).toList();
    return new SandboxSpec(workspace, all, limits, online, gatewaySocket, separateStreams);
  }

  public SandboxSpec withGateway(Path socket) {
    return new SandboxSpec(workspace, mounts, limits, online, socket, separateStreams);
  }

  public SandboxSpec withNetwork() {
    return new SandboxSpec(workspace, mounts, limits, true, gatewaySocket, separateStreams);
  }

  public SandboxSpec withSeparateStreams() {
    return new SandboxSpec(workspace, mounts, limits, online, gatewaySocket, true);
  }

  public Optional<ContainerImage> image() {
    return root().map(Mount.Root::image);
  }

  /** Where there is one, its config replaces the workspace and the limits. */
  public Optional<MutableContainer> mutableContainer() {
    return root().map(Mount.Root::mutableContainer);
  }

  public ResourceLimits effectiveLimits() {
    return mutableContainer().map(container -> container.config().limits()).orElse(limits);
  }

  private Optional<Mount.Root> root() {
    return Mount.all(Mount.Root.class, mounts).findFirst();
  }
}
