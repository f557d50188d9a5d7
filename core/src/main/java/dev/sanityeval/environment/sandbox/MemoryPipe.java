package dev.sanityeval.environment.sandbox;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;

/**
 * A pipe whose writer never waits, so a reader that stalls cannot hold up a sandbox. Only the
 * writer's output limit bounds its memory. Closing it ends the input of its one reader.
 */
public final class MemoryPipe extends ByteArrayOutputStream {
  private ByteArrayInputStream unread = new ByteArrayInputStream(new byte[0]);
  private boolean closed;

  @Override
  public synchronized void write(int value) {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public synchronized void write(byte[] bytes, int offset, int length) {
    super.write(bytes, offset, length);
    notifyAll();
  }

  @Override
  public synchronized void close() {
    closed = true;
    notifyAll();
  }

  private synchronized InputStream awaitBytes() throws IOException {
    try {
      while (unread.available() == 0 && count == 0 && !closed) {
        wait();
      }
    } catch (InterruptedException _) {
      throw new InterruptedIOException();
    }
    if (unread.available() == 0) {
      unread = new ByteArrayInputStream(toByteArray());
      reset();
    }
    return unread;
  }

  public InputStream source() {
    return new InputStream() {
      @Override
      public int read() throws IOException {
        return awaitBytes().read();
      }

      @Override
      public int read(byte[] bytes, int offset, int length) throws IOException {
        return length == 0 ? 0 : awaitBytes().read(bytes, offset, length);
      }
    };
  }
}
