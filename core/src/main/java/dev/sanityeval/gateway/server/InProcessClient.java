package dev.sanityeval.gateway.server;

import dev.sanityeval.domain.usage.Tokens;
import dev.sanityeval.gateway.llm.ApiClient;
import dev.sanityeval.gateway.llm.ApiCodec;
import dev.sanityeval.gateway.llm.ChatRequest;
import dev.sanityeval.gateway.llm.Completion;
import dev.sanityeval.gateway.llm.ModelRequest;
import dev.sanityeval.gateway.llm.ResponseDecoder;
import dev.sanityeval.gateway.llm.ResponseState;
import dev.sanityeval.gateway.trace.TrialLogs;
import dev.sanityeval.support.io.ChunkStream;
import dev.sanityeval.support.process.CancelledException;
import dev.sanityeval.support.process.Futures;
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
public final class InProcessClient implements AutoCloseable {
  private static final long GLANCE_MILLIS = 100;

  /** Several times the longest answer of any model, with the framing of its events. */
  private static final long MAX_ANSWER_BYTES = 128L << 20;

  /**
   * A whole answer.
   *
   * @param tokens {@link Tokens#NONE} if the provider does not say
   */
  public record Response(Completion completion, Tokens tokens) {}

  private final TrialEndpoint endpoint;

  /**
   * @param workspace what a script's relative paths are resolved against
   */
  public InProcessClient(
      Gateway gateway,
      EndpointConfig endpointConfig,
      Budget run,
      TrialLogs logs,
      String workspace) {
    endpoint = gateway.openForHarness(endpointConfig, run, logs);
    endpoint.connect(workspace);
  }

  /**
   * Makes one call and waits for it.
   *
   * @param timeIsUp asked several times a second
   * @return empty if time ran out, or for the cutoff or the fault that {@link #gatewayReport} then
   *     has
   */
  public Optional<Response> ask(ChatRequest chatRequest, BooleanSupplier timeIsUp)
      throws IOException {
    ApiClient apiClient = ApiClient.of(chatRequest.options().api());
    ModelRequest request = apiClient.request(chatRequest);
    Listener listener = new Listener(apiClient, request.codec());
    FutureTask<Optional<Response>> call =
        new FutureTask<>(() -> {
          endpoint.serve(request, listener);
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
      throw CancelledException.by(e);
    } finally {
      listener.gone = true;
    }
    return Futures.await(call);
  }

  public ProviderWaitTimer waitTimer() {
    return endpoint.waitTimer();
  }

  /** Says, before the line is closed, that the agent's time ran out. */
  public void timedOut() {
    endpoint.timedOut();
  }

  /** Final once the line is closed. */
  public GatewayReport gatewayReport(Duration credited) {
    return endpoint.gatewayReport(credited);
  }

  @Override
  public void close() throws IOException {
    endpoint.close();
  }

  /** Takes each try of one call, and keeps the last. */
  private static final class Listener implements Caller {
    private final ApiClient apiClient;
    private final ApiCodec codec;
    private @Nullable Try last;
    private volatile boolean gone;

    Listener(ApiClient apiClient, ApiCodec codec) {
      this.apiClient = apiClient;
      this.codec = codec;
    }

    @Override
    public HttpFields headers() {
      HttpFields.Mutable headers =
          HttpFields.build()
              .put("content-type", "application/json")
              .put("user-agent", "sanity-eval");
      apiClient.headers().forEach(headers::put);
      return headers;
    }

    @Override
    public String query() {
      return apiClient.query();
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

    Optional<Response> heard() throws IOException {
      if (last == null) {
        return Optional.empty();
      }
      last.decoder.finish();
      ResponseState state = last.decoder.state();
      return state.isComplete() && state.error().isEmpty()
          ? Optional.of(
              new Response(last.assembly.completion(), state.tokens().orElse(Tokens.NONE)))
          : Optional.empty();
    }

    private final class Try extends ChunkStream {
      final ApiClient.Assembler assembly = apiClient.assembly();
      final ResponseDecoder decoder = new ResponseDecoder(codec, assembly::read);
      private long bytes;

      @Override
      public void write(byte[] chunk, int offset, int length) throws IOException {
        bytes += length;
        if (gone || bytes > MAX_ANSWER_BYTES) {
          throw new IOException("nobody is listening");
        }
        decoder.accept(Arrays.copyOfRange(chunk, offset, offset + length), length);
      }
    }
  }
}
