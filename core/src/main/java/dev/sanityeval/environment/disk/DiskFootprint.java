package dev.sanityeval.environment.disk;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * What a back end knows of where one sandbox writes, beside the workspace and the mounts of its
 * spec. Any thread may call it once {@link #awaitStart} has returned.
 */
public interface DiskFootprint {
  /** Returns once the back end has written all that it does before the first command. */
  default void awaitStart() throws IOException {}

  /** The back end's own folders on the host that commands can write. */
  List<Path> folders();

  /** A path in each in-memory file system that only this sandbox has. */
  default List<Path> memoryFolders() {
    return List.of();
  }

  /** A folder on the disk on which a container engine keeps the sandbox's writable layer. */
  default Optional<Path> layerDisk() {
    return Optional.empty();
  }

  /** The size of that layer. It may be slow to ask for. */
  default long layerBytes() {
    return 0;
  }

  /** The folder in a /proc of each of its processes that can be seen from here. */
  List<Path> processes();

  /**
   * Kills the processes of all commands.
   *
   * @return whether they are known to be gone
   */
  boolean kill() throws IOException, InterruptedException;
}
