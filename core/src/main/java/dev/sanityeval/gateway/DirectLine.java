package dev.sanityeval.gateway;

import dev.sanityeval.model.Completion;
import dev.sanityeval.model.Decoder;
import dev.sanityeval.model.Dialect;
import dev.sanityeval.model.ModelRequest;
import dev.sanityeval.model.Question;
import dev.sanityeval.model.Reading;
import dev.sanityeval.model.Tokens;
import dev.sanityeval.model.Wire;
import dev.sanityeval.process.Cancelled;
import dev.sanityeval.process.Futures;
import dev.sanityeval.trace.ChunkStream;
import dev.sanityeval.trace.Records;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.FutureTask;
import java.util.function.BooleanSupplier;
import org.eclipse.jetty.http.HttpFields;
import org.jspecify.annotations.Nullable;

/**
 * The harness's own way to a model, for one trial. It has no socket and no token, and its calls
 * meet the same caps, retries and books as those at a door. Tool calls are for the caller to trace.
 */
public final class DirectLine implements AutoCloseable {
  private static final long GLANCE_MILLIS = 100;

  /** Several times the longest answer of any model, with the framing of its events. */
  private static final long MOST_ANSWER_BYTES = 128L << 20;

  /**
   * A whole answer.
   *
   * @param tokens {@link Tokens#NONE} if the provider does not say
   */
  public record Heard(Completion completion, Tokens tokens) {}

  private final Door door;

  /**
   * @param workspace what a script's relative paths are resolved against
   */
  public DirectLine(Gateway gateway, Terms terms, Budget run, Records records, String workspace) {
    door = gateway.openForHarness(terms, run, records);
    door.connect(workspace);
  }

  /**
   * Makes one call and waits for it.
   *
   * @param timeIsUp asked several times a second
   * @return empty if time ran out, or for the cutoff or the fault that {@link #traffic} then has
   */
  public Optional<Heard> ask(Question question, BooleanSupplier timeIsUp) throws IOException {
    Dialect dialect = Dialect.of(question.options().api());
    ModelRequest request = dialect.request(question);
    Listener listener = new Listener(dialect, request.wire());
    FutureTask<Optional<Heard>> call =
        new FutureTask<>(() -> {
          door.serve(request, listener);
          return listener.heard();
        });
    Thread thread = Thread.ofVirtual().name("model-call").start(call);
    try {
      while (!thread.join(Duration.ofMillis(GLANCE_MILLIS))) {
        if (timeIsUp.getAsBoolean()) {
          return Optional.empty();
        }
      }
    } catch (InterruptedException e) {
      throw Cancelled.by(e);
    } finally {
      listener.gone = true;
    }
    return Futures.await(call);
  }

  public Waiting waiting() {
    return door.waiting();
  }

  /** Says, before the line is closed, that the agent's time ran out. */
  public void timedOut() {
    door.timedOut();
  }

  /** Final once the line is closed. */
  public Traffic traffic(Duration credited) {
    return door.traffic(credited);
  }

  @Override
  public void close() throws IOException {
    door.close();
  }

  /** Takes each try of one call, and keeps the last. */
  private static final class Listener implements Caller {
    private final Dialect dialect;
    private final Wire wire;
    private @Nullable Try last;
    private volatile boolean gone;

    Listener(Dialect dialect, Wire wire) {
      this.dialect = dialect;
      this.wire = wire;
    }

    @Override
    public HttpFields headers() {
      HttpFields.Mutable headers =
          HttpFields.build()
              .put("content-type", "application/json")
              .put("user-agent", "sanity-eval");
      dialect.headers().forEach(headers::put);
      return headers;
    }

    @Override
    public String query() {
      return dialect.query();
    }

    @Override
    public OutputStream answer(int status, HttpFields headers) {
      last = status / 100 == 2 ? new Try() : null;
      return last == null ? OutputStream.nullOutputStream() : last;
    }

    @Override
    public boolean canStartOver() {
      return !gone;
    }

    Optional<Heard> heard() throws IOException {
      if (last == null) {
        return Optional.empty();
      }
      last.decoder.finish();
      Reading reading = last.decoder.reading();
      return reading.isComplete() && reading.error().isEmpty()
          ? Optional.of(new Heard(last.assembly.completion(), reading.tokens().orElse(Tokens.NONE)))
          : Optional.empty();
    }

    private final class Try extends ChunkStream {
      final Dialect.Assembly assembly = dialect.assembly();
      final Decoder decoder = new Decoder(wire, assembly::read);
      private long bytes;

      @Override
      public void write(byte[] chunk, int offset, int length) throws IOException {
        bytes += length;
        if (gone || bytes > MOST_ANSWER_BYTES) {
          throw new IOException("nobody is listening");
        }
        decoder.accept(Arrays.copyOfRange(chunk, offset, offset + length), length);
      }
    }
  }
}
