package dev.sanityeval.environment.sandbox;

import dev.sanityeval.environment.engine.ContainerImage;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A container as a task wants it that is about a whole system: its root can be changed, and its
 * commands run as a user of the image, root included. It has no workspace of the host's and can
 * write no folder of the host. When its sandbox is closed, its files are kept as an image.
 */
public final class MutableContainer implements AutoCloseable {
  /**
   * How commands run there.
   *
   * @param user a name or an id
   * @param home that user's
   * @param online whether it has the engine's own network
   */
  public record Config(
      String user,
      String workdir,
      String home,
      Map<String, String> variables,
      ResourceLimits limits,
      boolean online) {}

  private final ContainerBackend containers;
  private final ContainerImage image;
  private final Config config;
  private final boolean kept;
  private boolean used;
  private @Nullable ContainerImage snapshot;

  /**
   * @param kept whether its files outlast its sandbox
   */
  public MutableContainer(
      ContainerBackend containers, ContainerImage image, Config config, boolean kept) {
    this.containers = containers;
    this.image = image;
    this.config = config;
    this.kept = kept;
  }

  public Config config() {
    return config;
  }

  /** What makes a sandbox this machine. */
  public Mount mount() {
    return new Mount.Root(image, this);
  }

  /** Its files as commands left them; empty if they brought the container down. */
  public Optional<ContainerImage> files() {
    return used ? Optional.ofNullable(snapshot) : Optional.of(image);
  }

  /** Called once, as the container is about to be removed. */
  void keep(String container) throws IOException {
    used = true;
    if (kept) {
      snapshot = containers.builder().store().commit(container, image).orElse(null);
    }
  }

  @Override
  public void close() throws IOException {
    if (snapshot != null) {
      containers.reaper().removeImageLater(snapshot);
    }
  }
}
