package dev.sanityeval.gateway.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.gateway.trace.TrialLogs;
import dev.sanityeval.support.errors.Wording;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Clock;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/**
 * Writes gateway.log, with one line for each event at a trial's endpoint. The first line creates
 * the file.
 */
final class GatewayLog implements Closeable {
  /**
   * This many lines fit in a log before it is truncated, so line numbers stay valid as evidence.
   */
  private static final int MAX_LINES = 8_000;

  private static final int MAX_LINE_LENGTH = 400;

  private final TrialLogs logs;
  private final Clock clock;
  private @Nullable OutputStream file;
  private @Nullable IOException failure;
  private int lines;
  private boolean closed;

  GatewayLog(TrialLogs logs, Clock clock) {
    this.logs = logs;
    this.clock = clock;
  }

  /** Writes a line, and returns its file and line number for use as evidence. */
  synchronized String add(String text) {
    if (closed || lines > MAX_LINES) {
      return TrialLogs.GATEWAY_LOG;
    }
    String line =
        ++lines > MAX_LINES
            ? "the rest is not logged"
            : Wording.oneLine(Wording.shorten(text, MAX_LINE_LENGTH));
    try {
      if (file == null) {
        file = logs.log(TrialLogs.GATEWAY_LOG);
      }
      file.write(
          (clock.instant().truncatedTo(ChronoUnit.MILLIS) + " " + line + "\n").getBytes(UTF_8));
    } catch (IOException e) {
      failure = e;
    }
    return TrialLogs.GATEWAY_LOG + ":" + lines;
  }

  /** Reports any write that failed. */
  @Override
  public synchronized void close() throws IOException {
    closed = true;
    try (OutputStream _ = file) {
      if (failure != null) {
        throw failure;
      }
    }
  }
}
