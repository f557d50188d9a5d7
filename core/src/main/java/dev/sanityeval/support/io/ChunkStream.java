package dev.sanityeval.support.io;

import java.io.IOException;
import java.io.OutputStream;

/** An output stream that only needs to handle arrays. */
public abstract class ChunkStream extends OutputStream {
  @Override
  public abstract void write(byte[] bytes, int offset, int length) throws IOException;

  @Override
  public final void write(int oneByte) throws IOException {
    write(new byte[] {(byte) oneByte}, 0, 1);
  }
}
