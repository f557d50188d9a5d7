package dev.sanityeval.environment.sandbox;

import dev.sanityeval.support.config.SandboxSettings;
import org.jspecify.annotations.Nullable;

/**
 * Limits on a whole sandbox.
 *
 * @param memoryBytes for its processes and its in-memory folders together
 * @param pids for processes and threads together
 * @param diskBytes for all that it writes, to the disk and to its in-memory folders
 */
public record ResourceLimits(long memoryBytes, int pids, @Nullable Double cpus, long diskBytes) {
  /** For work that is no trial's, which only a disk that runs low stops. */
  public ResourceLimits(long memoryBytes, int pids, @Nullable Double cpus) {
    this(memoryBytes, pids, cpus, Long.MAX_VALUE);
  }

  public static ResourceLimits of(SandboxSettings settings) {
    return new ResourceLimits(
        settings.memoryBytes(), settings.pids(), settings.cpus(), settings.diskBytes());
  }

  public ResourceLimits withoutDiskLimit() {
    return new ResourceLimits(memoryBytes, pids, cpus);
  }
}
