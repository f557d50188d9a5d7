package dev.sanityeval.environment.sandbox.container;

import static dev.sanityeval.environment.sandbox.Sandbox.SUBSTITUTE_FOR_ROOT;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.sanityeval.environment.engine.EngineInfo;
import dev.sanityeval.support.io.FileOps;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * The user of commands in a container, chosen so that their files belong to the caller outside.
 *
 * <p>Root's commands must not run as root, so they get another id. Each writable folder is lent to
 * that id while a container has it, and given back after.
 */
final class ContainerUser {
  /** The user of the init process, which no command has. */
  static final String INIT = "65533:65533";

  private final int uid;
  private final int gid;
  private final boolean lends;
  private final boolean keepId;
  private final Map<Path, Integer> borrowers = new HashMap<>();

  ContainerUser(EngineInfo engine, int callerUid, int callerGid) {
    lends = callerUid == 0 && !engine.rootless();
    keepId = engine.rootless() && engine.podman();
    // Under rootless Docker, only id 0 inside is the caller outside.
    boolean mapped = engine.rootless() && !engine.podman();
    uid = mapped ? 0 : lends ? SUBSTITUTE_FOR_ROOT : callerUid;
    gid = mapped ? 0 : lends ? SUBSTITUTE_FOR_ROOT : callerGid;
  }

  /** As {@code uid:gid}. */
  String ids() {
    return uid + ":" + gid;
  }

  int gid() {
    return gid;
  }

  /** The user namespace in which {@link #uid} is the caller, whatever the engine's default. */
  String namespace() {
    return keepId ? "keep-id" : "host";
  }

  /**
   * Call it only while no command of the container runs. A folder that another container has is
   * left alone: its commands could swap a folder for a link while root changes its owner.
   *
   * @param again whether this container has the folder already, and the harness has written there
   * @param masked the paths that root keeps owning
   */
  synchronized void lend(Path folder, boolean again, Predicate<Path> masked) throws IOException {
    if (lends && borrowers.merge(folder, again ? 0 : 1, Integer::sum) == 1) {
      change(folder, 0, uid, path -> masked.test(path) || isLentSeparately(path, folder));
    }
  }

  /** Call it once no command of the container is left. */
  synchronized void giveBack(Path folder) throws IOException {
    if (lends && borrowers.merge(folder, -1, Integer::sum) == 0) {
      borrowers.remove(folder);
      change(folder, uid, 0, path -> isLentSeparately(path, folder));
    }
  }

  private boolean isLentSeparately(Path path, Path folder) {
    return !path.equals(folder) && borrowers.containsKey(path);
  }

  private static void change(Path root, int from, int to, Predicate<Path> skipped)
      throws IOException {
    Deque<Path> left = new ArrayDeque<>(List.of(root));
    while (!left.isEmpty()) {
      Path path = left.pop();
      try {
        if (!skipped.test(path)) {
          for (String id : List.of("unix:uid", "unix:gid")) {
            if (Files.getAttribute(path, id, NOFOLLOW_LINKS).equals(from)) {
              Files.setAttribute(path, id, to, NOFOLLOW_LINKS);
            }
          }
          if (Files.isDirectory(path, NOFOLLOW_LINKS)) {
            left.addAll(FileOps.children(path));
          }
        }
      } catch (FileSystemException e) {
        // Root can still read and delete what lies too deep to name.
        if (path.equals(root) && to != 0) {
          throw e;
        }
      }
    }
  }
}
