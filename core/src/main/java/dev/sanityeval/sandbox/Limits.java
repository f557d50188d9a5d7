package dev.sanityeval.sandbox;

import dev.sanityeval.config.SandboxSettings;
import org.jspecify.annotations.Nullable;

/**
 * Limits on a whole sandbox.
 *
 * @param memoryBytes for its processes and its in-memory folders together
 * @param pids for processes and threads together
 */
public record Limits(long memoryBytes, int pids, @Nullable Double cpus) {
  public static Limits of(SandboxSettings settings) {
    return new Limits(settings.memoryBytes(), settings.pids(), settings.cpus());
  }
}
