package dev.sanityeval.environment.sandbox;

import dev.sanityeval.support.config.SandboxSettings;
import org.jspecify.annotations.Nullable;

/**
 * Limits on a whole sandbox.
 *
 * @param memoryBytes for its processes and its in-memory folders together
 * @param pids for processes and threads together
 */
public record ResourceLimits(long memoryBytes, int pids, @Nullable Double cpus) {
  public static ResourceLimits of(SandboxSettings settings) {
    return new ResourceLimits(settings.memoryBytes(), settings.pids(), settings.cpus());
  }
}
