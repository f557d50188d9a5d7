package dev.sanityeval.sandbox;

import dev.sanityeval.problem.EnvironmentException;
import java.io.Closeable;
import java.io.IOException;
import java.util.Optional;

/** A way to open sandboxes, already known to work on this machine. */
public interface Backend extends Closeable {
  /**
   * @throws EnvironmentException if the sandbox cannot be had
   */
  Sandbox open(SandboxSpec spec) throws IOException;

  /** Gets ready for specs with a door, so that a fault shows before the first trial. */
  default void prepareDoors() throws IOException {}

  /**
   * Whether {@link #open} returns at once and the sandbox starts meanwhile, so that it pays to open
   * one ahead of need. A fault of the start is then thrown by the first command.
   */
  default boolean startsInBackground() {
    return containers().isPresent();
  }

  /** What a sandbox with these limits really gets. */
  Isolation isolation(Limits limits, Isolation.Network network);

  /** This back end, if its sandboxes start from images, and slowly. */
  default Optional<Containers> containers() {
    return Optional.empty();
  }

  /** Waits until nothing is left of the sandboxes, which have all been closed. */
  @Override
  default void close() throws IOException {}
}
