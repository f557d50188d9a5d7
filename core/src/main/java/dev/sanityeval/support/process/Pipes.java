package dev.sanityeval.support.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;

/** I/O on a child process's pipes. Uses platform threads, because a pipe pins a virtual one. */
public final class Pipes {
  private Pipes() {}

  public static <T> Future<T> inBackground(String name, Callable<T> work) {
    FutureTask<T> task = new FutureTask<>(work);
    Thread.ofPlatform().name(name).daemon().start(task);
    return task;
  }

  /** What a program prints, up to 1 MiB. */
  public static Future<String> text(InputStream in) {
    return text(in, 1 << 20);
  }

  /** Reads a stream to its end, and keeps only its first bytes. */
  public static Future<String> text(InputStream in, int maxBytes) {
    return inBackground(
        "pipe-text",
        () -> {
          String text = new String(in.readNBytes(maxBytes), UTF_8);
          in.transferTo(OutputStream.nullOutputStream());
          return text;
        });
  }

  /** Copies bytes as they arrive, until either side ends, and then closes the target. */
  public static void copyAndClose(InputStream from, Closeable target, OutputStream to) {
    byte[] buffer = new byte[32 << 10];
    try (target) {
      for (int read; (read = from.read(buffer)) >= 0; ) {
        to.write(buffer, 0, read);
        to.flush();
      }
    } catch (IOException _) {
      // One side has disconnected. Closing the target tells the other side.
    }
  }

  /** As {@link #copyAndClose}, on a thread of its own. */
  public static Future<?> copyInBackground(InputStream from, Closeable target, OutputStream to) {
    return inBackground("pipe-copy", Executors.callable(() -> copyAndClose(from, target, to)));
  }
}
