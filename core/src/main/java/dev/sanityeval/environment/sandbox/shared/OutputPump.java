package dev.sanityeval.environment.sandbox.shared;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Copies a supervisor's output to the current command's stream, up to the mark that ends it. It
 * reads between commands too, so that a background process never blocks on a full pipe.
 */
public final class OutputPump implements Runnable {
  private static final byte MARK_START = 1;

  private final InputStream source;
  private final Runnable onOverflow;
  private final String markText = "end-" + UUID.randomUUID();
  private final byte[] mark = ((char) MARK_START + markText).getBytes(UTF_8);
  private final Semaphore drained = new Semaphore(0);
  private int matched;
  private OutputStream target;
  private long room = Long.MAX_VALUE;
  private @Nullable IOException failure;

  /**
   * @param onOverflow called once when a command prints too much or its stream fails
   */
  public OutputPump(InputStream source, OutputStream firstTarget, Runnable onOverflow) {
    this.source = source;
    this.target = firstTarget;
    this.onOverflow = onOverflow;
  }

  /** The shell command that prints the mark. */
  public String printMark() {
    return "printf '\\001%s' " + markText;
  }

  public synchronized void begin(OutputStream output, long maxBytes) {
    drained.drainPermits();
    target = output;
    room = maxBytes;
  }

  /**
   * Waits for the mark, which a process inside can delay or swallow, and detaches the stream.
   *
   * @return whether the command stayed within its output limit
   */
  public boolean end(Duration patience) throws IOException, InterruptedException {
    var _ = drained.tryAcquire(patience.toMillis(), TimeUnit.MILLISECONDS);
    synchronized (this) {
      target = OutputStream.nullOutputStream();
      if (failure != null) {
        throw failure;
      }
      boolean withinLimit = room >= 0;
      room = Long.MAX_VALUE;
      return withinLimit;
    }
  }

  @Override
  public void run() {
    byte[] buffer = new byte[64 << 10];
    try (source) {
      for (int read; (read = source.read(buffer)) >= 0; ) {
        scan(buffer, read);
      }
    } catch (IOException _) {
      // The supervisor is gone, which its control channel reports.
    } finally {
      drained.release();
    }
  }

  private synchronized void scan(byte[] buffer, int length) {
    int start = 0;
    for (int at = 0; at < length; at++) {
      if (matched > 0 && buffer[at] != mark[matched]) {
        deliver(mark, 0, matched);
        matched = 0;
      }
      if (buffer[at] == mark[matched]) {
        deliver(buffer, start, at - start);
        start = at + 1;
        if (++matched == mark.length) {
          matched = 0;
          target = OutputStream.nullOutputStream();
          drained.release();
        }
      }
    }
    deliver(buffer, start, length - start);
  }

  private void deliver(byte[] bytes, int offset, int length) {
    if (length == 0 || room < 0) {
      return;
    }
    try {
      target.write(bytes, offset, (int) Math.min(length, room));
      room -= length;
    } catch (IOException e) {
      failure = e;
      room = -1;
    }
    if (room < 0) {
      onOverflow.run();
    }
  }
}
