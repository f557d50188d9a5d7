package dev.sanityeval.gateway.server;

import dev.sanityeval.domain.usage.Tokens;
import dev.sanityeval.gateway.llm.ApiClient;
import dev.sanityeval.gateway.llm.ApiCodec;
import dev.sanityeval.gateway.llm.ChatRequest;
import dev.sanityeval.gateway.llm.Completion;
import dev.sanityeval.gateway.llm.ModelRequest;
import dev.sanityeval.gateway.llm.ResponseAssembler;
import dev.sanityeval.gateway.trace.TrialLogs;
import dev.sanityeval.support.io.ChunkStream;
import dev.sanityeval.support.process.CancelledException;
import dev.sanityeval.support.process.Futures;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.FutureTask;
import java.util.function.BooleanSupplier;
import org.eclipse.jetty.http.HttpFields;
import org.jspecify.annotations.Nullable;

/**
 * Makes the harness's own model calls for one trial, with no socket and no token. They go through
 * the same caps, retries and ledger as an agent's calls. The caller traces tool calls itself.
 */
public final class InProcessClient implements AutoCloseable {
  private static final long POLL_MILLIS = 100;

  /**
   * A complete response.
   *
   * @param tokens {@link Tokens#NONE} if the provider reports no usage
   */
  public record Response(Completion completion, Tokens tokens) {}

  private final TrialEndpoint endpoint;

  /**
   * @param workspace what a script's relative paths are resolved against
   */
  public InProcessClient(
      Gateway gateway,
      EndpointConfig config,
      TrialAccount account,
      TrialLogs logs,
      String workspace) {
    endpoint = gateway.openInProcess(config, account, logs);
    endpoint.connect(workspace);
  }

  /**
   * Makes one call and waits for it.
   *
   * @param timeIsUp polled several times a second
   * @return empty if the time ran out or the call failed; {@link #gatewayReport} then has the
   *     cutoff or the fault
   */
  public Optional<Response> ask(ChatRequest chatRequest, BooleanSupplier timeIsUp)
      throws IOException {
    ApiClient apiClient = ApiClient.of(chatRequest.options().api());
    ModelRequest request = apiClient.request(chatRequest);
    HttpFields.Mutable headers =
        HttpFields.build().put("content-type", "application/json").put("user-agent", "sanity-eval");
    apiClient.headers().forEach(headers::put);
    LastResponse last = new LastResponse(request.codec());
    Caller caller =
        new Caller(headers, apiClient.query(), last, () -> !last.abandoned, () -> last.abandoned);
    FutureTask<Optional<Response>> call =
        new FutureTask<>(() -> {
          endpoint.serve(request, caller);
          return last.finish();
        });
    Thread thread = Thread.ofVirtual().name("model-call").start(call);
    try {
      while (!thread.join(Duration.ofMillis(POLL_MILLIS))) {
        if (timeIsUp.getAsBoolean()) {
          return Optional.empty();
        }
      }
    } catch (InterruptedException e) {
      throw CancelledException.by(e);
    } finally {
      last.abandoned = true;
    }
    return Futures.await(call);
  }

  public ProviderWaitTimer waitTimer() {
    return endpoint.waitTimer();
  }

  /** See {@link TrialEndpoint#attemptBegins}. */
  public void attemptBegins() {
    endpoint.attemptBegins();
  }

  /** See {@link TrialEndpoint#probeOnClose}. */
  public void probeOnClose(Runnable checkCancelled) {
    endpoint.probeOnClose(checkCancelled);
  }

  /** Records that the agent timed out. Call it before {@link #close}. */
  public void timedOut() {
    endpoint.timedOut();
  }

  /** The report is final after {@link #close}. */
  public GatewayReport gatewayReport(Duration credited) {
    return endpoint.gatewayReport(credited);
  }

  @Override
  public void close() throws IOException {
    endpoint.close();
  }

  /** Receives the response to each try of one call, and keeps the last. */
  private static final class LastResponse extends ChunkStream implements Caller.Sink {
    private final ApiCodec codec;
    private @Nullable ResponseAssembler assembler;
    private volatile boolean abandoned;

    LastResponse(ApiCodec codec) {
      this.codec = codec;
    }

    @Override
    public OutputStream open(int status, HttpFields headers) {
      assembler = status / 100 == 2 ? new ResponseAssembler(codec) : null;
      return this;
    }

    @Override
    public void write(byte[] chunk, int offset, int length) throws IOException {
      if (assembler != null) {
        assembler.write(chunk, offset, length);
        if (abandoned || assembler.isTooLarge()) {
          throw new IOException("the response was abandoned, or is too large");
        }
      }
    }

    Optional<Response> finish() throws IOException {
      ResponseAssembler last = assembler;
      return last == null
          ? Optional.empty()
          : last.finishCompletion().map(completion -> new Response(completion, last.tokens()));
    }
  }
}
