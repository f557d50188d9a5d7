package dev.sanityeval.environment.sandbox.bubblewrap;

import com.sun.management.OperatingSystemMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Tells when the kernel killed a process because something else had used up the memory.
 *
 * @param counters a file of the kernel's with the line {@code oom_kill}
 */
record HostMemory(Path counters) {
  private static final Pattern KILLS = Pattern.compile("\noom_kill (\\d+)");

  private static final Pattern GROUP = Pattern.compile("\\d+:(memory|):/(.*)");

  /**
   * Counts in the harness's own cgroup where it can, since the machine's count also rises when any
   * container meets its own limit.
   *
   * @param root where /proc and /sys are
   */
  static HostMemory below(Path root) throws IOException {
    Path groups = root.resolve("proc/self/cgroup");
    for (String line : Files.exists(groups) ? Files.readAllLines(groups) : List.<String>of()) {
      Matcher group = GROUP.matcher(line);
      if (group.matches()) {
        Path file =
            root.resolve(
                "sys/fs/cgroup",
                group.group(1),
                group.group(2),
                group.group(1).isEmpty() ? "memory.events" : "memory.oom_control");
        if (Files.isReadable(file)) {
          return new HostMemory(file);
        }
      }
    }
    return new HostMemory(root.resolve("proc/vmstat"));
  }

  long kills() throws IOException {
    Matcher kills = KILLS.matcher(Files.exists(counters) ? Files.readString(counters) : "");
    return kills.find() ? Long.parseLong(kills.group(1)) : 0;
  }

  /** A sandbox that used a quarter of the host's memory is blamed for the shortage. */
  boolean ranOutThroughOthers(long killsBefore, long sandboxPeakBytes) throws IOException {
    return kills() > killsBefore
        && sandboxPeakBytes
            < ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize()
                / 4;
  }
}
