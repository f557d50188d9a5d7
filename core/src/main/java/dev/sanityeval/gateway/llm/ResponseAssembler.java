package dev.sanityeval.gateway.llm;

import dev.sanityeval.domain.usage.Tokens;
import dev.sanityeval.support.io.ChunkStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.Optional;

/** Puts an answer together from a copy of its bytes. */
public final class ResponseAssembler extends ChunkStream {
  /** Several times the longest answer of any model, with the framing of its events. */
  private static final long MAX_BYTES = 128L << 20;

  private final ApiClient.Assembler assembly;
  private final ResponseDecoder decoder;
  private long bytes;

  public ResponseAssembler(ApiCodec codec) {
    assembly = ApiClient.of(codec.api()).assembly();
    decoder = new ResponseDecoder(codec, assembly::read);
  }

  @Override
  public void write(byte[] chunk, int offset, int length) throws IOException {
    bytes += length;
    if (bytes <= MAX_BYTES) {
      decoder.accept(Arrays.copyOfRange(chunk, offset, offset + length), length);
    }
  }

  /** Empty unless it was whole. */
  public Optional<AssistantMessage> finish() throws IOException {
    decoder.finish();
    ResponseState state = decoder.state();
    return state.isComplete() && state.error().isEmpty()
        ? Optional.of(
            new AssistantMessage(
                0,
                assembly.completion().text(),
                state.takeCalls(),
                state.tokens().orElse(Tokens.NONE)))
        : Optional.empty();
  }
}
