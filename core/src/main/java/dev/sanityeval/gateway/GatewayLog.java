package dev.sanityeval.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.problem.Wording;
import dev.sanityeval.trace.Records;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Clock;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/**
 * gateway.log: a line for each thing that happened at a trial's door. A quiet door leaves no file.
 */
final class GatewayLog implements Closeable {
  /** These fit in the head of a log, so that every line's number holds. */
  private static final int MOST_LINES = 8_000;

  private static final int LONGEST_LINE = 400;

  private final Records records;
  private final Clock clock;
  private @Nullable OutputStream file;
  private @Nullable IOException failure;
  private int lines;
  private boolean closed;

  GatewayLog(Records records, Clock clock) {
    this.records = records;
    this.clock = clock;
  }

  /**
   * @return the file and the line, as evidence
   */
  synchronized String add(String text) {
    if (closed || lines > MOST_LINES) {
      return Records.GATEWAY_LOG;
    }
    String line =
        ++lines > MOST_LINES
            ? "the rest is not logged"
            : Wording.oneLine(Wording.shorten(text, LONGEST_LINE));
    try {
      if (file == null) {
        file = records.log(Records.GATEWAY_LOG);
      }
      file.write(
          (clock.instant().truncatedTo(ChronoUnit.MILLIS) + " " + line + "\n").getBytes(UTF_8));
    } catch (IOException e) {
      failure = e;
    }
    return Records.GATEWAY_LOG + ":" + lines;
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
