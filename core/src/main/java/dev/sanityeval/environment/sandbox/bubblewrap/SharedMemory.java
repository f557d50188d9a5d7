package dev.sanityeval.environment.sandbox.bubblewrap;

import dev.sanityeval.support.linux.ProcessFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalLong;
import java.util.regex.Pattern;

/**
 * Counts the memory that a sandbox holds outside its processes and its folders: memfds, shared
 * anonymous mappings and System V segments. None of it needs to be mapped, or resident in a
 * process.
 */
final class SharedMemory {
  /**
   * For the supervisor's shell. The list shows the IPC namespace in which it was opened, so only
   * the supervisor's descriptor shows the sandbox's segments.
   */
  static final String PRELUDE = "[ ! -r /proc/sysvipc/shm ] || exec 9</proc/sysvipc/shm";

  private static final int SEGMENT_LIST = 9;
  private static final int RESIDENT_COLUMN = 14;
  private static final int SWAP_COLUMN = 15;
  private static final Pattern SHARED_OR_SWAP = ResourceWatchdog.field("Shmem|SwapTotal");
  private static final Pattern FREE_SWAP = ResourceWatchdog.field("SwapFree");

  private final SandboxProcesses sandbox;
  private final long onHostAtStart;

  /** Call it before the first command. */
  SharedMemory(SandboxProcesses sandbox) {
    this.sandbox = sandbox;
    onHostAtStart = onHost();
  }

  /** What the whole machine has of it, which no sandbox can exceed. It is quick to read. */
  static long onHost() {
    String figures = ProcessFiles.read(Path.of("/proc"), "meminfo");
    return (ResourceWatchdog.sum(SHARED_OR_SWAP, figures)
            - ResourceWatchdog.sum(FREE_SWAP, figures))
        << 10;
  }

  /**
   * @param inFolders what its in-memory folders hold, which the machine counts as shared too
   */
  long bytes(List<Path> processes, long inFolders) {
    OptionalLong segments = segments();
    long measured = segments.orElse(0);
    long estimated = 0;
    for (ProcessFiles.Deleted file : ProcessFiles.of(processes).deleted().values()) {
      if (file.name().startsWith("/memfd:")
          || file.name().equals("/dev/zero")
          || (file.name().startsWith("/SYSV") && segments.isEmpty())) {
        measured += file.exact() ? file.bytes() : 0;
        estimated += file.exact() ? 0 : file.bytes();
      }
    }
    // A mapping may be mostly empty, and holds no more than the machine has gained.
    return measured + Math.clamp(onHost() - onHostAtStart - inFolders - measured, 0, estimated);
  }

  /** Empty if the kernel does not let us read the list. */
  private OptionalLong segments() {
    try {
      long init = sandbox.init().map(ProcessHandle::pid).orElse(0L);
      return OptionalLong.of(
          ProcessFiles.readDescriptor(init, SEGMENT_LIST)
              .lines()
              .skip(1)
              .map(line -> line.strip().split(" +", -1))
              .filter(columns -> columns.length > SWAP_COLUMN)
              .mapToLong(columns ->
                  Long.parseLong(columns[RESIDENT_COLUMN]) + Long.parseLong(columns[SWAP_COLUMN]))
              .sum());
    } catch (IOException _) {
      return OptionalLong.empty();
    }
  }
}
