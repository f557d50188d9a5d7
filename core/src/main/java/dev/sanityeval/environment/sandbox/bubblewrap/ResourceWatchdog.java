package dev.sanityeval.environment.sandbox.bubblewrap;

import static dev.sanityeval.support.linux.ProcessFiles.read;

import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.environment.sandbox.ResourceLimits;
import dev.sanityeval.support.linux.FileSystemSpace;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Enforces the memory and process limits of a bubblewrap sandbox, by polling the sandbox's own
 * /proc. bubblewrap sets no limits, and ordinary users often have no cgroup to set them in. It runs
 * beside a cgroup too, so that no limit depends on that alone.
 */
final class ResourceWatchdog {
  private static final Duration PERIOD = Duration.ofMillis(50);

  /** About what the kernel needs for a file in a tmpfs, beside its content. */
  private static final long BYTES_PER_FILE = 1 << 10;

  private static final Pattern PRIVATE = field("RssAnon|VmSwap");
  private static final Pattern SHARED = field("RssShmem");
  private static final Pattern PROPORTIONAL_PRIVATE = field("Pss_Anon|SwapPss");
  private static final Pattern PROPORTIONAL_SHARED = field("Pss_Shmem");
  private static final Pattern PAGE_TABLES = field("VmPTE");
  private static final Pattern THREADS = field("Threads");

  private final SandboxProcesses sandbox;
  private final ResourceLimits limits;
  private final @Nullable SandboxCgroup cgroup;
  private final SharedMemory sharedMemory;
  private final AtomicLong peakBytes = new AtomicLong();
  private @Nullable Thread thread;

  ResourceWatchdog(
      SandboxProcesses sandbox, ResourceLimits limits, @Nullable SandboxCgroup cgroup) {
    this.sandbox = sandbox;
    this.limits = limits;
    this.cgroup = cgroup;
    sharedMemory = new SharedMemory(sandbox);
  }

  /**
   * @param onBreach told which limit was passed, before the sandbox is killed
   */
  void start(Consumer<ExitStatus.Reason> onBreach) {
    thread = Thread.ofPlatform().name("sandbox-watchdog").daemon().start(() -> watch(onBreach));
  }

  long peakBytes() {
    return peakBytes.get();
  }

  /** Call it once the sandbox is gone. */
  void stop() {
    if (thread != null) {
      thread.interrupt();
    }
    if (cgroup != null) {
      cgroup.remove();
    }
  }

  private void watch(Consumer<ExitStatus.Reason> onBreach) {
    try {
      Thread.sleep(PERIOD);
      while (sandbox.init().filter(ProcessHandle::isAlive).isPresent()) {
        if (enforceCgroup(onBreach).or(() -> enforce(inspect(), onBreach)).isPresent()) {
          return;
        }
        Thread.sleep(PERIOD);
      }
    } catch (InterruptedException _) {
      // The sandbox was closed.
    }
  }

  /** The kernel kills one process, or refuses one fork. This then kills the rest of the sandbox. */
  Optional<ExitStatus.Reason> enforceCgroup(Consumer<ExitStatus.Reason> onBreach) {
    return cgroup == null ? Optional.empty() : enforce(cgroup.breach(), onBreach);
  }

  private Optional<ExitStatus.Reason> enforce(
      Optional<ExitStatus.Reason> breach, Consumer<ExitStatus.Reason> onBreach) {
    if (breach.isPresent()) {
      onBreach.accept(breach.get());
      sandbox.kill();
    }
    return breach;
  }

  private Optional<ExitStatus.Reason> inspect() {
    List<Path> processes = sandbox.all();
    if (processes.size() > limits.pids()) {
      return Optional.of(ExitStatus.Reason.PROCESS_LIMIT);
    }
    List<String> statuses = processes.stream().map(process -> read(process, "status")).toList();
    if (sum(THREADS, statuses) > limits.pids()) {
      return Optional.of(ExitStatus.Reason.PROCESS_LIMIT);
    }
    return Optional.of(ExitStatus.Reason.MEMORY_LIMIT).filter(_ -> isOver(processes, statuses));
  }

  private boolean isOver(List<Path> processes, List<String> statuses) {
    long own = sum(PRIVATE, statuses) << 10;
    long tables = sum(PAGE_TABLES, statuses) << 10;
    long mapped = sum(SHARED, statuses) << 10;
    long held =
        sandbox.memoryFolders().stream()
            .map(FileSystemSpace::of)
            .mapToLong(use -> use.usedBytes() + use.usedFiles() * BYTES_PER_FILE)
            .sum();
    if (own + tables + held + SharedMemory.onHost() >= limits.memoryBytes()) {
      held += sharedMemory.bytes(processes, held);
    }
    // What is mapped is a part of what is held, unless a process hides its files from us.
    long most = own + tables + Math.max(held, mapped);
    peakBytes.accumulateAndGet(most, Math::max);
    // Resident sizes count a page once for each process that shares it, so PSS has to confirm them.
    return most >= limits.memoryBytes()
        && tables + proportional(processes, held) >= limits.memoryBytes();
  }

  private static long proportional(List<Path> processes, long held) {
    long own = 0;
    long mapped = 0;
    for (Path process : processes) {
      String rollup = read(process, "smaps_rollup");
      boolean known = rollup.contains("Pss_Anon");
      String figures = known ? rollup : read(process, "status");
      own += sum(known ? PROPORTIONAL_PRIVATE : PRIVATE, figures) << 10;
      mapped += sum(known ? PROPORTIONAL_SHARED : SHARED, figures) << 10;
    }
    return own + Math.max(held, mapped);
  }

  private static long sum(Pattern field, List<String> texts) {
    return texts.stream().mapToLong(text -> sum(field, text)).sum();
  }

  static long sum(Pattern field, String text) {
    return field.matcher(text).results().mapToLong(found -> Long.parseLong(found.group(1))).sum();
  }

  static Pattern field(String names) {
    return Pattern.compile("\n(?:" + names + "):\\s+(\\d+)");
  }
}
