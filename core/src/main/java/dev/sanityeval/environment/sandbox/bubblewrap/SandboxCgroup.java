package dev.sanityeval.environment.sandbox.bubblewrap;

import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.environment.sandbox.ResourceLimits;
import dev.sanityeval.support.linux.ProcessFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;

/** The cgroup (version 2) of one sandbox, in which the kernel enforces its limits. */
record SandboxCgroup(Path folder) {
  /** The highest {@code pids.max} that the kernel takes. */
  private static final int MAX_PIDS = 1 << 22;

  private static final int MAX_WAITS = 200;
  private static final Duration WAIT = Duration.ofMillis(10);

  /** Makes the cgroup, and moves a process that has no child yet into it. */
  static SandboxCgroup create(Path folder, ResourceLimits limits, long pid) throws IOException {
    SandboxCgroup cgroup = new SandboxCgroup(Files.createDirectory(folder));
    try {
      cgroup.set("memory.max", limits.memoryBytes());
      if (Files.exists(folder.resolve("memory.swap.max"))) {
        cgroup.set("memory.swap.max", 0);
      }
      cgroup.set("pids.max", Math.min(limits.pids(), MAX_PIDS));
      cgroup.set("cgroup.procs", pid);
      return cgroup;
    } catch (IOException e) {
      cgroup.remove();
      throw e;
    }
  }

  private void set(String file, long value) throws IOException {
    Files.writeString(folder.resolve(file), Long.toString(value));
  }

  /**
   * {@code oom} counts only failures at this cgroup's own limit. {@code oom_kill} would also count
   * a kill for the machine's shortage, and {@code max} the reclaim of cached files.
   */
  Optional<ExitStatus.Reason> breach() {
    if (counts("memory.events", "oom")) {
      return Optional.of(ExitStatus.Reason.MEMORY_LIMIT);
    }
    return Optional.of(ExitStatus.Reason.PROCESS_LIMIT).filter(_ -> counts("pids.events", "max"));
  }

  /** Counts the kills of its own processes alone. */
  HostMemory memory() {
    return new HostMemory(folder.resolve("memory.events"));
  }

  private boolean counts(String file, String event) {
    return ProcessFiles.read(folder, file)
        .lines()
        .anyMatch(line -> line.startsWith(event + " ") && !line.equals(event + " 0"));
  }

  /** Call it once its processes are killed. The kernel refuses until the last has ended. */
  void remove() {
    for (int i = 0; i < MAX_WAITS && counts("cgroup.events", "populated"); i++) {
      LockSupport.parkNanos(WAIT.toNanos());
    }
    try {
      Files.delete(folder);
    } catch (IOException _) {
      // It is tried again when the back end closes.
    }
  }
}
