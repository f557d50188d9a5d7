package dev.sanityeval.support.process;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The kernel's counters that tell a busy machine from a paused one. All are totals, and all are
 * zero where there is no /proc.
 *
 * @param wantedNanos for each thread of this process, how long it has run or waited for a core
 * @param majorFaults how often this process has waited for a page from the disk
 * @param busyNanos for each core of the machine, how long it has worked or waited for a disk
 */
record LoadSample(Map<String, Long> wantedNanos, long majorFaults, Map<String, Long> busyNanos) {
  static final LoadSample NONE = new LoadSample(Map.of(), 0, Map.of());

  private static final Duration MAJOR_FAULT = Duration.ofMillis(10);
  private static final int MAJOR_FAULTS_FIELD = 9;
  private static final Duration TICK = Duration.ofMillis(10);

  /** A delay is often several waits in a row: for a safepoint, for the collector, and to wake. */
  private static final int WAITS_IN_A_ROW = 3;

  static LoadSample take() {
    Map<String, Long> wanted = new HashMap<>();
    String[] threads = new File("/proc/self/task").list();
    for (String thread : threads == null ? List.<String>of() : List.of(threads)) {
      wanted.put(thread, sum(read("/proc/self/task/" + thread + "/schedstat"), 0, 1));
    }
    Map<String, Long> busy = new HashMap<>();
    for (String line : read("/proc/stat").split("\n", -1)) {
      if (line.startsWith("cpu") && !line.startsWith("cpu ")) {
        // The ticks of user, nice, system, iowait, irq and softirq.
        busy.put(
            line.substring(0, line.indexOf(' ')), TICK.toNanos() * sum(line, 1, 2, 3, 5, 6, 7));
      }
    }
    String process = read("/proc/self/stat");
    String afterName = process.substring(process.lastIndexOf(')') + 1);
    return new LoadSample(wanted, sum(afterName, MAJOR_FAULTS_FIELD), busy);
  }

  private static String read(String file) {
    try (InputStream in = new FileInputStream(file)) {
      return new String(in.readAllBytes(), ISO_8859_1);
    } catch (IOException _) {
      return "";
    }
  }

  private static long sum(String text, int... indexes) {
    String[] fields = text.strip().split(" ", -1);
    long sum = 0;
    for (int index : indexes) {
      if (index < fields.length && !fields[index].isEmpty()) {
        sum += Long.parseLong(fields[index]);
      }
    }
    return sum;
  }

  /**
   * Whether load explains a gap since an earlier sample. It takes both signs. A stopped process
   * wants no core, however busy the machine is. In a paused virtual machine, a thread may seem to
   * have waited all the while, but no core counts ticks of work.
   */
  boolean explains(Duration gap, LoadSample before) {
    long faults = MAJOR_FAULT.toNanos() * (majorFaults - before.majorFaults);
    long enough = gap.toNanos() / WAITS_IN_A_ROW;
    return largestRise(before.wantedNanos, wantedNanos) + faults >= enough
        && largestRise(before.busyNanos, busyNanos) >= enough;
  }

  private static long largestRise(Map<String, Long> before, Map<String, Long> after) {
    return after.entrySet().stream()
        .mapToLong(counter -> counter.getValue() - before.getOrDefault(counter.getKey(), 0L))
        .max()
        .orElse(0);
  }
}
