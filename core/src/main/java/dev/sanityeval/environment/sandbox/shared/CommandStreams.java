package dev.sanityeval.environment.sandbox.shared;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.Executors.callable;

import dev.sanityeval.environment.sandbox.Streams;
import dev.sanityeval.support.process.Pipes;
import dev.sanityeval.support.process.ShellQuoting;
import dev.sanityeval.support.process.Ticker;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Connects the current command of a sandbox to the caller's streams.
 *
 * <p>All commands write to one pipe, in which a marker ends each command's output. A separate
 * stderr and a streamed stdin each take a named pipe, which is made only when a command needs it.
 */
public final class CommandStreams implements Closeable {
  /** Makes named pipes in a sandbox. Closing it ends the streams that it gave. */
  public interface Fifos extends Closeable {
    /** The path of a pipe inside the sandbox. */
    String path(String name);

    /** Makes a pipe that commands write to, and that stays open between them. */
    InputStream read(String name) throws IOException;

    /** Makes a pipe that one command reads, and copies a stream to it in the background. */
    Future<?> feed(String name, InputStream source) throws IOException;
  }

  private static final String STDERR = "stderr";

  private final Fifos fifos;
  private final Runnable onOverflow;
  private final String markerText = "end-" + UUID.randomUUID();
  private final byte[] marker = ("\1" + markerText).getBytes(UTF_8);
  private final Pump stdout = new Pump();
  private @Nullable Pump stderr;
  private @Nullable Future<?> feeding;
  private int inputs;
  private boolean markersMaySplit;
  private long bytesLeft = Long.MAX_VALUE;
  private @Nullable IOException failure;

  /**
   * @param output the pipe that all commands write to
   * @param startupOutput takes what comes before the first marker
   * @param onOverflow called once when a command prints too much or the caller's stream fails
   */
  public CommandStreams(
      InputStream output, OutputStream startupOutput, Fifos fifos, Runnable onOverflow) {
    this.fifos = fifos;
    this.onOverflow = onOverflow;
    stdout.target = startupOutput;
    // The end of this pipe means that the sandbox is gone, so no marker will come on stderr.
    stdout.start(output, fifos);
  }

  /** Attaches the streams, and returns the shell redirections that the command needs for them. */
  public String begin(Streams streams, long maxBytes) throws IOException {
    String redirections = "";
    if (!streams.merged()) {
      if (stderr == null) {
        InputStream pipe = fifos.read(STDERR);
        stderr = new Pump();
        stderr.start(pipe, pipe);
      }
      redirections += " 2>" + quoted(STDERR);
    }
    if (streams.stdin() != null) {
      // A new pipe each time, because a background process may still hold the last one.
      String name = "stdin-" + ++inputs;
      feeding = fifos.feed(name, streams.stdin());
      redirections += " <" + quoted(name);
    }
    synchronized (this) {
      bytesLeft = maxBytes;
      markersMaySplit = false;
      stdout.attach(streams.stdout());
      if (stderr != null) {
        stderr.attach(streams.stderr());
      }
    }
    return redirections;
  }

  /** The shell command that ends a command's output. Its stdout must be the shared pipe. */
  public String printMarkers() {
    String print = "printf '\\001%s' " + markerText;
    return stderr == null ? print : print + "; " + print + " >" + quoted(STDERR);
  }

  /** Call it before printing the markers if they pass through a program that may split them. */
  public synchronized void expectSplitMarkers() {
    markersMaySplit = true;
  }

  private String quoted(String name) {
    return ShellQuoting.quote(fifos.path(name));
  }

  /**
   * Waits for the markers, which a process inside can delay or swallow, and detaches the streams.
   *
   * @return whether the command stayed within its output limit
   */
  public boolean end(Duration timeout) throws IOException, InterruptedException {
    stopInput();
    stdout.detach(timeout);
    if (stderr != null) {
      stderr.detach(timeout);
    }
    synchronized (this) {
      if (failure != null) {
        throw failure;
      }
      boolean withinLimit = bytesLeft >= 0;
      bytesLeft = Long.MAX_VALUE;
      return withinLimit;
    }
  }

  private void stopInput() {
    if (feeding != null) {
      feeding.cancel(true);
    }
  }

  @Override
  public void close() throws IOException {
    stopInput();
    fifos.close();
  }

  /** Reads between commands too, so that a background process never blocks on a full pipe. */
  private final class Pump {
    private final Semaphore drained = new Semaphore(0);
    private OutputStream target = OutputStream.nullOutputStream();
    private int matched;

    void start(InputStream source, Closeable afterwards) {
      var _ = Pipes.inBackground("sandbox-output", callable(() -> pump(source, afterwards)));
    }

    private void pump(InputStream source, Closeable afterwards) {
      byte[] buffer = new byte[64 << 10];
      try (afterwards;
          source) {
        for (int read; (read = source.read(buffer)) >= 0; ) {
          boolean more = source.available() > 0;
          synchronized (CommandStreams.this) {
            scan(buffer, read);
            // A marker is written in one piece, so these bytes are output that someone may await.
            if (!more && !markersMaySplit) {
              deliverPartialMatch();
            }
          }
        }
      } catch (IOException _) {
        // The sandbox is gone, which its control channel reports.
      } finally {
        drained.release();
      }
    }

    void attach(OutputStream output) {
      drained.drainPermits();
      target = output;
    }

    void detach(Duration timeout) throws InterruptedException {
      var _ =
          Ticker.SYSTEM.await(
              timeout, time -> drained.tryAcquire(time.toNanos(), TimeUnit.NANOSECONDS));
      synchronized (CommandStreams.this) {
        target = OutputStream.nullOutputStream();
      }
    }

    private void scan(byte[] buffer, int length) {
      int start = 0;
      for (int at = 0; at < length; at++) {
        if (matched > 0 && buffer[at] != marker[matched]) {
          deliverPartialMatch();
        }
        if (buffer[at] == marker[matched]) {
          deliver(buffer, start, at - start);
          start = at + 1;
          if (++matched == marker.length) {
            matched = 0;
            target = OutputStream.nullOutputStream();
            drained.release();
          }
        }
      }
      deliver(buffer, start, length - start);
    }

    private void deliverPartialMatch() {
      deliver(marker, 0, matched);
      matched = 0;
    }

    private void deliver(byte[] bytes, int offset, int length) {
      if (length == 0 || bytesLeft < 0) {
        return;
      }
      try {
        target.write(bytes, offset, (int) Math.min(length, bytesLeft));
        bytesLeft -= length;
      } catch (IOException e) {
        failure = e;
        bytesLeft = -1;
      }
      if (bytesLeft < 0) {
        onOverflow.run();
      }
    }
  }
}
