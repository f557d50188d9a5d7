package dev.sanityeval.support.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.support.errors.Wording;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.UncheckedIOException;
import java.io.Writer;

/**
 * The start and the end of a text that arrives in pieces. Its memory does not grow with the text.
 *
 * <p>It redacts first, because a cut could leave half a secret.
 */
public final class Excerpt {
  private final int length;
  private final Writer input;
  private final StringBuilder kept = new StringBuilder();
  private long dropped;
  private boolean empty = true;

  /**
   * @param length how many characters to keep
   */
  public Excerpt(int length, Redactor redactor) {
    this.length = length;
    // Neither the writer nor the redactor splits a character between two writes.
    ChunkStream redacted =
        new ChunkStream() {
          @Override
          public void write(byte[] bytes, int offset, int count) {
            keep(new String(bytes, offset, count, UTF_8));
          }
        };
    input = new OutputStreamWriter(redactor.into(redacted), UTF_8);
  }

  public void append(String piece) {
    empty &= piece.isEmpty();
    try {
      input.write(piece);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Starts a new line, unless nothing has been appended yet. */
  public void separate() {
    append(empty ? "" : "\n");
  }

  /** Ends the input, and returns the text as {@link Wording#cutMiddle} would cut it. */
  public String finish() throws IOException {
    input.close();
    return Wording.cutMiddle(kept.toString(), length, dropped);
  }

  /** Whether part of the text is left out, after {@link #finish}. */
  public boolean isCut() {
    return kept.length() + dropped > length;
  }

  private void keep(String piece) {
    int surplus = kept.append(piece).length() - length;
    if (surplus > length) {
      kept.delete(length / 2, length / 2 + surplus);
      dropped += surplus;
    }
  }
}
