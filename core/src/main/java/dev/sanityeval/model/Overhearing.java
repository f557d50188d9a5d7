package dev.sanityeval.model;

import dev.sanityeval.trace.ChunkStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.Optional;

/** Puts an answer together from a copy of its bytes. */
public final class Overhearing extends ChunkStream {
  /** Several times the longest answer of any model, with the framing of its events. */
  private static final long MOST_BYTES = 128L << 20;

  private final Dialect.Assembly assembly;
  private final Decoder decoder;
  private long bytes;

  public Overhearing(Wire wire) {
    assembly = Dialect.of(wire.api()).assembly();
    decoder = new Decoder(wire, assembly::read);
  }

  @Override
  public void write(byte[] chunk, int offset, int length) throws IOException {
    bytes += length;
    if (bytes <= MOST_BYTES) {
      decoder.accept(Arrays.copyOfRange(chunk, offset, offset + length), length);
    }
  }

  /** Empty unless it was whole. */
  public Optional<Utterance> finish() throws IOException {
    decoder.finish();
    Reading reading = decoder.reading();
    return reading.isComplete() && reading.error().isEmpty()
        ? Optional.of(
            new Utterance(
                0,
                assembly.completion().text(),
                reading.takeCalls(),
                reading.tokens().orElse(Tokens.NONE)))
        : Optional.empty();
  }
}
