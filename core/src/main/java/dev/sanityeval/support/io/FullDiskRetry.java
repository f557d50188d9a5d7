package dev.sanityeval.support.io;

import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.apache.commons.io.function.IOSupplier;

/**
 * Repeats a write that met a full disk, for two seconds. A trial that fills the disk is stopped and
 * its files are deleted in less, and the results of other trials must not be lost meanwhile.
 */
public final class FullDiskRetry {
  private static final int MAX_TRIES = 100;
  private static final Duration PAUSE = Duration.ofMillis(20);

  private FullDiskRetry() {}

  /** The write must be one that can be repeated. */
  public static <T> T of(IOSupplier<T> write) throws IOException {
    for (int tries = 1; ; tries++) {
      try {
        return write.get();
      } catch (IOException e) {
        // Java gives the C library's text for ENOSPC, and not the number.
        if (tries == MAX_TRIES || !String.valueOf(e.getMessage()).contains("No space left")) {
          throw e;
        }
        LockSupport.parkNanos(PAUSE.toNanos());
      }
    }
  }

  /** Creates or empties a file, and gives an unbuffered stream to it. */
  public static OutputStream newOutputStream(Path path) throws IOException {
    of(() -> Files.write(path, new byte[0]));
    // Unlike a channel, it stays open when the writing thread is interrupted.
    return new RetryingStream(new RandomAccessFile(path.toFile(), "rw"));
  }

  private static final class RetryingStream extends ChunkStream {
    private final RandomAccessFile file;
    private long written;

    RetryingStream(RandomAccessFile file) {
      this.file = file;
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      written =
          of(() -> {
            file.seek(written);
            file.write(bytes, offset, length);
            return written + length;
          });
    }

    @Override
    public void close() throws IOException {
      file.close();
    }
  }
}
