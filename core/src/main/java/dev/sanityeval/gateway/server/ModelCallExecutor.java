package dev.sanityeval.gateway.server;

import static java.util.Objects.requireNonNullElse;

import dev.sanityeval.gateway.llm.ApiError;
import dev.sanityeval.gateway.llm.ModelCallListener;
import dev.sanityeval.gateway.llm.ModelRequest;
import dev.sanityeval.gateway.llm.ResponseAssembler;
import dev.sanityeval.gateway.llm.ResponseDecoder;
import dev.sanityeval.gateway.llm.SyntheticResponse;
import dev.sanityeval.gateway.llm.ToolResult;
import dev.sanityeval.gateway.trace.TraceWriter;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.SocketTimeoutException;
import java.time.Clock;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.apache.commons.io.input.TeeInputStream;
import org.jspecify.annotations.Nullable;

/** Makes one trial's calls to its model, and tries again those that may yet succeed. */
final class ModelCallExecutor {
  private static final int MAX_ERROR_BYTES = 1 << 20;

  /** One trial's books. */
  record TrialMeters(
      UsageLedger ledger,
      ProviderHealth health,
      ProviderWaitTimer waitTimer,
      TraceWriter trace,
      GatewayLog log,
      Optional<ModelCallListener> callListener) {}

  private final ResponseSource source;
  private final TrialMeters meters;
  private final TraceWriter trace;
  private final Clock clock;
  private final CountDownLatch trialEnded;

  /**
   * @param trace not that of the books, where a {@link ToolCallInterceptor} writes that
   */
  ModelCallExecutor(
      ResponseSource source,
      TrialMeters meters,
      TraceWriter trace,
      Clock clock,
      CountDownLatch trialEnded) {
    this.source = source;
    this.meters = meters;
    this.trace = trace;
    this.clock = clock;
    this.trialEnded = trialEnded;
  }

  boolean arePaid() {
    return source.isReal();
  }

  void make(ModelRequest request, byte[] body, Caller caller)
      throws IOException, InterruptedException {
    if (request.generates()) {
      traceResults(request);
      Call call = new Call(request, body, caller);
      Optional<ModelCallListener.CallListener> listener =
          meters.callListener().map(callListener -> callListener.asked(request));
      try {
        call.run();
      } finally {
        if (listener.isPresent()) {
          listener.get().ended(call.overheard == null ? Optional.empty() : call.overheard.finish());
        }
      }
    } else {
      source.send(request, body, caller).sendTo(caller, source.redactor());
    }
  }

  /** Some servers use an id again in each turn, so only the newest results under it count. */
  void traceResults(ModelRequest request) {
    request.codec().toolResults(request.body()).stream()
        .collect(Collectors.groupingBy(ToolResult::id, LinkedHashMap::new, Collectors.toList()))
        .forEach((id, results) ->
            results.stream()
                .skip(Math.max(0, results.size() - trace.awaited(id)))
                .forEach(result -> trace.answered(id, result.output(), result.failed())));
  }

  /**
   * A try that failed before the agent heard anything that it cannot forget.
   *
   * @param reply what the agent gets if there is no other try
   */
  private record FailedTry(
      CallOutcome.Failed end, Optional<Duration> asked, UpstreamResponse reply) {}

  private final class Call {
    private final ModelRequest request;
    private final byte[] body;
    private final Caller caller;
    private final long began = System.nanoTime();
    private @Nullable CallOutcome end;
    private @Nullable ResponseAssembler overheard;

    Call(ModelRequest request, byte[] body, Caller caller) {
      this.request = request;
      this.body = body;
      this.caller = caller;
    }

    void run() throws IOException, InterruptedException {
      String model = request.model();
      RetryPolicy backoff = source.backoff(meters.health().isFailing(model));
      long number = meters.health().begin(model, !request.offeredTools().isEmpty());
      String name = "call " + number + " to " + model + ": ";
      waitFor(ProviderWaitTimer.Phase.FIRST_BYTE);
      try {
        for (Optional<FailedTry> failedTry = tryOnce();
            failedTry.isPresent();
            failedTry = tryOnce()) {
          CallOutcome.Failed failed = failedTry.get().end();
          end = failed;
          Optional<Duration> wait =
              failed.kind().mayPass() ? backoff.next(failedTry.get().asked()) : Optional.empty();
          if (wait.isEmpty()) {
            failedTry.get().reply().sendTo(caller, source.redactor());
            return;
          }
          long millis = source.isReal() ? wait.get().toMillis() : 0;
          meters.log().add(name + "again in " + millis + " ms, because " + failed.describe());
          waitFor(ProviderWaitTimer.Phase.RETRY);
          if (trialEnded.await(millis, TimeUnit.MILLISECONDS)) {
            return;
          }
          meters.ledger().retried();
        }
      } finally {
        waitFor(ProviderWaitTimer.Phase.NOTHING);
        CallOutcome last =
            requireNonNullElse(
                end,
                new CallOutcome.Interrupted(Duration.ofNanos(System.nanoTime() - began), false));
        meters.health().end(number, model, last, meters.log().add(name + last.describe()));
      }
    }

    /** Empty once there is nothing more to do. */
    private Optional<FailedTry> tryOnce() throws IOException {
      UpstreamResponse reply;
      try {
        reply = source.send(request, body, caller);
        if (reply.status() / 100 != 2) {
          return Optional.of(refusal(reply));
        }
      } catch (IOException e) {
        CallOutcome.Failed failed =
            e instanceof SocketTimeoutException
                ? new CallOutcome.Failed(ApiError.Kind.STALL, String.valueOf(e.getMessage()))
                : new CallOutcome.Failed(
                    ApiError.Kind.CONNECTION_FAILED,
                    "could not be reached (" + e.getMessage() + ")");
        return failedTry(failed);
      }
      if (meters.callListener().isPresent()) {
        overheard = new ResponseAssembler(request.codec());
        reply =
            new UpstreamResponse(
                reply.status(), reply.headers(), new TeeInputStream(reply.body(), overheard));
      }
      ResponseRelay exchange =
          new ResponseRelay(
              request.codec(), meters.ledger().new Bill(request.model()), trace, this::isOver);
      try {
        exchange.relay(reply, caller, source, () -> waitFor(ProviderWaitTimer.Phase.NOTHING));
      } catch (IOException e) {
        if (!caller.canStartOver()) {
          throw e;
        }
      } finally {
        end = exchange.end();
      }
      return end instanceof CallOutcome.Failed failed && caller.canStartOver()
          ? failedTry(failed)
          : Optional.empty();
    }

    private Optional<FailedTry> failedTry(CallOutcome.Failed failed) {
      SyntheticResponse error = request.codec().error(502, "The provider " + failed.what() + ".");
      return Optional.of(new FailedTry(failed, Optional.empty(), UpstreamResponse.of(error)))
          .filter(_ -> !isOver());
    }

    private FailedTry refusal(UpstreamResponse reply) throws IOException {
      byte[] bytes;
      try (InputStream in = reply.body()) {
        bytes = source.redactor().redact(in.readNBytes(MAX_ERROR_BYTES));
      }
      ResponseDecoder decoder = new ResponseDecoder(request.codec());
      decoder.accept(bytes, bytes.length);
      decoder.finish();
      ApiError error = decoder.state().error().orElseGet(() -> ApiError.ofText(decoder.text()));
      ApiError.Kind kind =
          error.kind(
              reply.status(),
              Optional.of(request.model()).filter(_ -> !meters.health().answered()));
      Optional<Duration> asked =
          RetryPolicy.asked(reply.headers(), clock.instant()).or(error::retryAfter);
      String what = "answered " + reply.status();
      if (kind.mayPass()
          && asked.orElse(Duration.ZERO).compareTo(RetryPolicy.MAX_WAIT_LENGTH) > 0) {
        kind = ApiError.Kind.NO_QUOTA;
        what += " and asked for a wait of " + asked.orElseThrow().toSeconds() + " s";
      }
      return new FailedTry(
          new CallOutcome.Failed(kind, Optional.of(reply.status()), what).quoting(error),
          asked,
          new UpstreamResponse(reply.status(), reply.headers(), new ByteArrayInputStream(bytes)));
    }

    /**
     * An agent goes on working during a side call, so only one to the run's model stops its clock.
     */
    private void waitFor(ProviderWaitTimer.Phase phase) {
      meters
          .waitTimer()
          .enter(
              this,
              meters.health().isMain(request.model()) ? phase : ProviderWaitTimer.Phase.NOTHING);
    }

    private boolean isOver() {
      return trialEnded.getCount() == 0;
    }
  }
}
