package dev.sanityeval.support.linux;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.sanityeval.support.linux.Libc.Call;
import dev.sanityeval.support.linux.Libc.Descriptor;
import dev.sanityeval.support.process.Futures;
import java.io.Closeable;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;

/**
 * Shows root's files as those of another user, through idmapped mounts (Linux 5.12). Nothing on the
 * disk changes its owner, and what that user creates there is root's. Only root can use this.
 */
public final class IdMapping implements Closeable {
  private static final Path MOUNT_POINTS = Path.of("/tmp");
  private static final long MAX_ID = 0xFFFF_FFFEL;
  private static final int CLONE_NEWNS = 0x20000;
  private static final int MS_MOVE = 0x2000;
  private static final int MS_REC = 0x4000;
  private static final int MS_SLAVE = 0x80000;
  private static final int AT_EMPTY_PATH = 0x1000;
  private static final int AT_RECURSIVE = 0x8000;
  private static final int OPEN_TREE_CLONE = 1;
  private static final int MOVE_MOUNT_F_EMPTY_PATH = 4;
  private static final int MOUNT_ATTR_IDMAP = 0x100000;

  /** A mount namespace that holds the mounts. It lasts while this is open or a process is in it. */
  public static final class Namespace implements Closeable {
    private final Descriptor descriptor;
    private final Map<Path, Path> places = new LinkedHashMap<>();
    private final List<Path> unmapped = new ArrayList<>();

    private Namespace(Descriptor descriptor) {
      this.descriptor = descriptor;
    }

    /** What {@code nsenter} takes. */
    public Path file() {
      return Path.of("/proc/" + ProcessHandle.current().pid() + "/fd/" + descriptor.number());
    }

    /** Where a path below one of the sources shows, with no private folder above it. */
    public Path locate(Path path) {
      for (Path up = path; up != null; up = up.getParent()) {
        Path place = places.get(up);
        if (place != null) {
          return place.resolve(up.relativize(path));
        }
      }
      return path;
    }

    /** The sources that still show as root's, because their file system has no idmapped mounts. */
    public List<Path> unmapped() {
      return List.copyOf(unmapped);
    }

    @Override
    public void close() throws IOException {
      descriptor.close();
    }
  }

  private final Descriptor userNamespace;

  /**
   * @param pid a process in a new user namespace that maps no id yet. It may end after this
   * @param id the user and the group that stand for root
   */
  public IdMapping(long pid, int id) throws IOException {
    Path process = Path.of("/proc/" + pid);
    // A file of an id that is left out could not be written, whatever its mode.
    String map = "0 " + id + " 1\n1 1 " + (id - 1) + "\n";
    map += (id + 1) + " " + (id + 1) + " " + (MAX_ID - id) + "\n";
    Files.writeString(process.resolve("uid_map"), map);
    Files.writeString(process.resolve("gid_map"), map);
    userNamespace = Descriptor.open(Libc.AT_FDCWD, process.resolve("ns/user"), 0);
  }

  /**
   * Mounts files and folders in a new namespace, in which they replace /tmp.
   *
   * @param spare any folder that holds none of this program's files
   */
  public Namespace mount(List<Path> sources, Path spare) throws IOException {
    // A thread cannot leave the namespace again, so this one does nothing else.
    FutureTask<Namespace> task = new FutureTask<>(() -> mountInThisThread(sources, spare));
    Thread.ofPlatform().name("idmapped-mounts").daemon().start(task);
    return Futures.await(task);
  }

  private Namespace mountInThisThread(List<Path> sources, Path spare) throws IOException {
    Libc.call(Call.UNSHARE, CLONE_NEWNS);
    Libc.call(Call.MOUNT, 0, "/", 0, MS_REC | MS_SLAVE);
    Namespace namespace =
        new Namespace(Descriptor.open(Libc.AT_FDCWD, "/proc/thread-self/ns/mnt", 0));
    List<Descriptor> trees = new ArrayList<>();
    try {
      for (Path source : sources) {
        int flags = OPEN_TREE_CLONE | AT_RECURSIVE | Libc.O_CLOEXEC;
        trees.add(new Descriptor(Libc.call(Call.OPEN_TREE, Libc.AT_FDCWD, source, flags)));
        if (!map(trees.getLast())) {
          namespace.unmapped.add(source);
        }
      }
      Libc.call(Call.MOUNT, "tmpfs", spare, "tmpfs", 0, "mode=755");
      for (int i = 0; i < trees.size(); i++) {
        attach(trees.get(i), spare.resolve(Integer.toString(i)));
        namespace.places.put(sources.get(i), MOUNT_POINTS.resolve(Integer.toString(i)));
      }
      // Last, since this thread may have to load classes from below /tmp.
      Libc.call(Call.MOUNT, spare, MOUNT_POINTS, 0, MS_MOVE);
      return namespace;
    } catch (IOException e) {
      namespace.close();
      throw e;
    } finally {
      for (Descriptor tree : trees) {
        tree.close();
      }
    }
  }

  private boolean map(Descriptor tree) {
    try (Arena arena = Arena.ofConfined()) {
      // struct mount_attr: what to set, what to clear, the propagation, the user namespace.
      MemorySegment attributes = arena.allocate(32, 8);
      attributes.set(JAVA_LONG, 0, MOUNT_ATTR_IDMAP);
      attributes.set(JAVA_LONG, 24, userNamespace.number());
      Libc.call(
          Call.MOUNT_SETATTR, tree.number(), "", AT_EMPTY_PATH | AT_RECURSIVE, attributes, 32);
      return true;
    } catch (IOException _) {
      return false;
    }
  }

  private static void attach(Descriptor tree, Path place) throws IOException {
    if (Files.isDirectory(Path.of("/proc/self/fd/" + tree.number()))) {
      Files.createDirectory(place);
    } else {
      Files.createFile(place);
    }
    Libc.call(Call.MOVE_MOUNT, tree.number(), "", Libc.AT_FDCWD, place, MOVE_MOUNT_F_EMPTY_PATH);
  }

  @Override
  public void close() throws IOException {
    userNamespace.close();
  }
}
