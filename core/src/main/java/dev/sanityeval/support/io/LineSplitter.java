package dev.sanityeval.support.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;

/** Splits a stream into lines of UTF-8, without their endings and truncated to a maximum length. */
public final class LineSplitter extends ChunkStream {
  /** Takes one line. */
  public interface Sink {
    void accept(String line) throws IOException;
  }

  private final ByteArrayOutputStream line = new ByteArrayOutputStream();
  private final int maxLength;
  private final Sink sink;
  private final Runnable onTruncation;

  public LineSplitter(int maxLength, Sink sink) {
    this(maxLength, sink, () -> {});
  }

  /**
   * @param onTruncation called whenever bytes of a line are dropped
   */
  public LineSplitter(int maxLength, Sink sink, Runnable onTruncation) {
    this.maxLength = maxLength;
    this.sink = sink;
    this.onTruncation = onTruncation;
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    int start = offset;
    for (int at = offset; at < offset + length; at++) {
      if (bytes[at] == '\n') {
        append(bytes, start, at);
        emit();
        start = at + 1;
      }
    }
    append(bytes, start, offset + length);
  }

  private void append(byte[] bytes, int from, int to) {
    int room = maxLength - line.size();
    line.write(bytes, from, Math.min(to - from, room));
    if (to - from > room) {
      onTruncation.run();
    }
  }

  private void emit() throws IOException {
    String text = line.toString(UTF_8);
    line.reset();
    sink.accept(text.endsWith("\r") ? text.substring(0, text.length() - 1) : text);
  }

  /** Emits the last line if it has no line ending. */
  @Override
  public void close() throws IOException {
    if (line.size() > 0) {
      emit();
    }
  }
}
