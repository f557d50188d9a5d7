package dev.sanityeval.sandbox;

import dev.sanityeval.engine.Image;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a sandbox holds beside the system's programs, a fresh HOME and a private /tmp.
 *
 * @param online whether it has the host's network
 * @param door a unix socket that it may reach through {@link Sandbox#doorUrl}
 */
public record SandboxSpec(
    Path workspace, List<Mount> mounts, Limits limits, boolean online, @Nullable Path door) {

  /** With no network and no door. */
  public static SandboxSpec sealed(Path workspace, List<Mount> mounts, Limits limits) {
    return new SandboxSpec(workspace, mounts, limits, false, null);
  }

  public SandboxSpec with(List<? extends Mount> more) {
    return new SandboxSpec(
        workspace, Stream.concat(mounts.stream(), more.stream()).toList(), limits, online, door);
  }

  public SandboxSpec withDoor(Path socket) {
    return new SandboxSpec(workspace, mounts, limits, online, socket);
  }

  public SandboxSpec withNetwork() {
    return new SandboxSpec(workspace, mounts, limits, true, door);
  }

  Optional<Image> image() {
    return root().map(Mount.Root::image);
  }

  /** Where there is one, its terms hold in place of the workspace and the limits. */
  Optional<Machine> machine() {
    return root().map(Mount.Root::machine);
  }

  private Optional<Mount.Root> root() {
    return mounts.stream()
        .filter(Mount.Root.class::isInstance)
        .map(Mount.Root.class::cast)
        .findFirst();
  }
}
