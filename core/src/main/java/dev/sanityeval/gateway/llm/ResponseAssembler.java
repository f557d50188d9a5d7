package dev.sanityeval.gateway.llm;

import dev.sanityeval.domain.usage.Tokens;
import dev.sanityeval.support.io.ChunkStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.Optional;

/** Assembles a complete response from its bytes. Bytes beyond a size limit are ignored. */
public final class ResponseAssembler extends ChunkStream {
  /** Several times the longest response of any model, including the event framing. */
  private static final long MAX_BYTES = 128L << 20;

  private final ApiClient.Assembler assembler;
  private final ResponseDecoder decoder;
  private long bytes;

  public ResponseAssembler(ApiCodec codec) {
    assembler = ApiClient.of(codec.api()).assembler();
    decoder = new ResponseDecoder(codec, assembler::read);
  }

  @Override
  public void write(byte[] chunk, int offset, int length) throws IOException {
    bytes += length;
    if (!isTooLarge()) {
      decoder.accept(Arrays.copyOfRange(chunk, offset, offset + length), length);
    }
  }

  public boolean isTooLarge() {
    return bytes > MAX_BYTES;
  }

  /** {@link Tokens#NONE} if the response reports no usage. */
  public Tokens tokens() {
    return decoder.state().tokens().orElse(Tokens.NONE);
  }

  /** Ends the input. Returns empty if the response is incomplete or is an error. */
  public Optional<Completion> finishCompletion() throws IOException {
    decoder.finish();
    return decoder.state().isAnswer() ? Optional.of(assembler.completion()) : Optional.empty();
  }

  /** Like {@link #finishCompletion}, in the form that a recording stores. */
  public Optional<AssistantMessage> finish() throws IOException {
    return finishCompletion()
        .map(done -> new AssistantMessage(0, done.text(), decoder.state().takeCalls(), tokens()));
  }
}
