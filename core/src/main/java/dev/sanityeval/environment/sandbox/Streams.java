package dev.sanityeval.environment.sandbox;

import java.io.InputStream;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/**
 * The streams of a command. The sandbox neither flushes nor closes them. A stdin or a separate
 * stderr needs {@link SandboxSpec#withSeparateStreams}.
 *
 * <p>Output is written as it comes, by one thread at a time, and includes what background processes
 * print meanwhile. A write must not wait for a reader: use a {@link MemoryPipe} to talk to a
 * command. The output limit counts stdout and stderr together.
 *
 * @param stdin read on another thread until it or the command ends; null for {@link
 *     Invocation#input}
 * @param stderr if it is the same object as stdout, the two keep the order in which they were
 *     written
 */
public record Streams(@Nullable InputStream stdin, OutputStream stdout, OutputStream stderr) {
  public boolean merged() {
    return stdout.equals(stderr);
  }
}
