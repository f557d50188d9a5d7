package dev.sanityeval.environment.sandbox.bubblewrap;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.environment.sandbox.Mount;
import dev.sanityeval.environment.sandbox.ResourceLimits;
import dev.sanityeval.support.process.Processes;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Enforces the memory and process limits of a bubblewrap sandbox, by polling the sandbox's own
 * /proc. bubblewrap sets no limits, and ordinary users often have no cgroup to set them in.
 */
final class ResourceWatchdog {
  private static final Duration PERIOD = Duration.ofMillis(50);
  private static final Pattern RESIDENT = field("RssAnon|RssShmem|VmSwap");
  private static final Pattern PROPORTIONAL = field("Pss_Anon|Pss_Shmem|SwapPss");
  private static final Pattern THREADS = field("Threads");

  private final Process bubblewrap;
  private final ResourceLimits limits;
  private final Set<String> memoryFolders = new HashSet<>(Set.of("/dev"));
  private final AtomicLong peakBytes = new AtomicLong();
  private @Nullable Thread thread;

  ResourceWatchdog(Process bubblewrap, ResourceLimits limits, List<Mount> mounts) {
    this.bubblewrap = bubblewrap;
    this.limits = limits;
    Mount.all(Mount.Empty.class, mounts).forEach(m -> memoryFolders.add(m.target()));
    // All overlays keep their changes in one tmpfs, so measuring one is enough.
    Mount.all(Mount.Throwaway.class, mounts).limit(1).forEach(m -> memoryFolders.add(m.target()));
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

  void stop() {
    if (thread != null) {
      thread.interrupt();
    }
  }

  private void watch(Consumer<ExitStatus.Reason> onBreach) {
    try {
      Thread.sleep(PERIOD);
      ProcessHandle init = bubblewrap.children().findFirst().orElse(null);
      while (init != null && bubblewrap.isAlive()) {
        Optional<ExitStatus.Reason> breach = inspect(Path.of("/proc/" + init.pid() + "/root"));
        if (breach.isPresent()) {
          onBreach.accept(breach.get());
          Processes.kill(init);
          return;
        }
        Thread.sleep(PERIOD);
      }
    } catch (InterruptedException _) {
      // The sandbox was closed.
    }
  }

  private Optional<ExitStatus.Reason> inspect(Path root) {
    File[] processes = root.resolve("proc").toFile().listFiles((_, name) -> name.charAt(0) <= '9');
    if (processes == null) {
      return Optional.empty();
    }
    if (processes.length > limits.pids()) {
      return Optional.of(ExitStatus.Reason.PROCESS_LIMIT);
    }
    long threads = 0;
    long resident = 0;
    for (File process : processes) {
      String status = read(process, "status");
      threads += sum(THREADS, status);
      resident += sum(RESIDENT, status) << 10;
    }
    if (threads > limits.pids()) {
      return Optional.of(ExitStatus.Reason.PROCESS_LIMIT);
    }
    long inFolders = inFolders(root);
    peakBytes.accumulateAndGet(resident + inFolders, Math::max);
    long room = limits.memoryBytes() - inFolders;
    // Resident sizes count a page once for each process that shares it, so PSS has to confirm them.
    return resident >= room && proportional(processes) >= room
        ? Optional.of(ExitStatus.Reason.MEMORY_LIMIT)
        : Optional.empty();
  }

  private long inFolders(Path root) {
    long bytes = 0;
    for (String name : memoryFolders) {
      // Unlike Files.getFileStore, File does not resolve the /proc link to a host path.
      File folder = new File(root + name);
      long total = folder.getTotalSpace();
      long free = folder.getFreeSpace();
      // Both are 0 once the sandbox is gone.
      bytes += folder.exists() ? total - free : 0;
    }
    return bytes;
  }

  private static long proportional(File[] processes) {
    long kilobytes = 0;
    for (File process : processes) {
      long shared = sum(PROPORTIONAL, read(process, "smaps_rollup"));
      kilobytes += shared > 0 ? shared : sum(RESIDENT, read(process, "status"));
    }
    return kilobytes << 10;
  }

  private static String read(File process, String name) {
    try {
      return new String(Files.readAllBytes(process.toPath().resolve(name)), UTF_8);
    } catch (IOException _) {
      return "";
    }
  }

  private static long sum(Pattern field, String text) {
    return field.matcher(text).results().mapToLong(found -> Long.parseLong(found.group(1))).sum();
  }

  private static Pattern field(String names) {
    return Pattern.compile("\n(?:" + names + "):\\s+(\\d+)");
  }
}
