package dev.sanityeval.environment.sandbox;

import dev.sanityeval.support.errors.Wording;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * What the machine that runs the sandboxes has.
 *
 * @param memoryBytes 0 if it is unknown
 */
public record MachineCapacity(int cores, long memoryBytes) {
  /** This machine, or the container that sanity runs in. */
  public static MachineCapacity here() {
    long machine = number("/proc/meminfo", "MemTotal: *(\\d+) kB").orElse(0L) << 10;
    long container =
        number("/sys/fs/cgroup/memory.max", "(\\d{1,18})\n")
            .or(() -> number("/sys/fs/cgroup/memory/memory.limit_in_bytes", "^(\\d{1,18})\n"))
            .orElse(machine);
    return new MachineCapacity(
        Runtime.getRuntime().availableProcessors(), Math.min(machine, container));
  }

  private static Optional<Long> number(String file, String pattern) {
    try {
      return Pattern.compile(pattern)
          .matcher(Files.readString(Path.of(file)))
          .results()
          .map(found -> Long.valueOf(found.group(1)))
          .findFirst();
    } catch (IOException _) {
      return Optional.empty();
    }
  }

  /** One for each limit that a sandbox could never reach. */
  public List<String> warnings(ResourceLimits limits) {
    List<String> warnings = new ArrayList<>();
    Double cpus = limits.cpus();
    if (cpus != null && cpus > cores) {
      warnings.add(
          "sandbox.cpus is %s, but this machine has %s, so a trial gets no more. Lower it, or use a larger machine"
              .formatted(Wording.number(cpus), Wording.count(cores, "core")));
    }
    if (memoryBytes > 0 && limits.memoryBytes() > memoryBytes) {
      warnings.add(
          "sandbox.memory is %d MiB, but this machine has %d MiB, which would run out first. Lower it, or use a larger machine"
              .formatted(limits.memoryBytes() >> 20, memoryBytes >> 20));
    }
    return warnings;
  }
}
