package dev.sanityeval.support.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;

/**
 * Keeps the head and the tail of any amount of output, and notes how much was truncated. The head
 * is written as it comes, so that a log can be followed; the tail is written on close.
 */
public final class CappedLog extends ChunkStream {
  private final OutputStream target;
  private final int headBytes;
  private final int tailBytes;
  private byte[] ring = new byte[0];
  private long total;
  private boolean closed;

  public CappedLog(OutputStream target, int headBytes, int tailBytes) {
    this.target = target;
    this.headBytes = headBytes;
    this.tailBytes = tailBytes;
  }

  /** A log file of at most 4 MiB of head and 1 MiB of tail. */
  public static CappedLog file(Path file) throws IOException {
    return new CappedLog(FullDiskRetry.newOutputStream(file), 4 << 20, 1 << 20);
  }

  /** A log for a message: 16 KiB of head and of tail. */
  public static CappedLog excerpt(OutputStream target) {
    return new CappedLog(target, 16 << 10, 16 << 10);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    int done = Math.clamp(headBytes - total, 0, length);
    if (done > 0) {
      target.write(bytes, offset, done);
      total += done;
    }
    while (done < length) {
      if (ring.length == 0) {
        ring = new byte[tailBytes];
      }
      int at = (int) ((total - headBytes) % tailBytes);
      int count = Math.min(length - done, tailBytes - at);
      System.arraycopy(bytes, offset + done, ring, at, count);
      done += count;
      total += count;
    }
  }

  @Override
  public void close() throws IOException {
    if (closed) {
      return;
    }
    closed = true;
    try (target) {
      long afterHead = Math.max(0, total - headBytes);
      if (afterHead <= tailBytes) {
        target.write(ring, 0, (int) afterHead);
        return;
      }
      String cut =
          "\nHARNESS: %d of %d bytes were cut here\n".formatted(afterHead - tailBytes, total);
      target.write(cut.getBytes(UTF_8));
      int oldest = (int) (afterHead % tailBytes);
      target.write(ring, oldest, tailBytes - oldest);
      target.write(ring, 0, oldest);
    }
  }
}
