package dev.sanityeval.gateway.server;

import static java.util.Objects.requireNonNullElse;

import dev.sanityeval.domain.usage.Usage;
import dev.sanityeval.gateway.llm.AnswerText;
import dev.sanityeval.gateway.llm.ApiError;
import dev.sanityeval.gateway.llm.ModelCallListener;
import dev.sanityeval.gateway.llm.ModelRequest;
import dev.sanityeval.gateway.llm.ResponseAssembler;
import dev.sanityeval.gateway.llm.ResponseDecoder;
import dev.sanityeval.gateway.llm.SyntheticResponse;
import dev.sanityeval.gateway.llm.ToolResult;
import dev.sanityeval.gateway.server.CallOutcome.Failed;
import dev.sanityeval.gateway.server.ProviderFault.Probe;
import dev.sanityeval.gateway.server.ProviderWaitTimer.Phase;
import dev.sanityeval.gateway.trace.TraceWriter;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.apache.commons.io.input.TeeInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Makes one trial's model calls. This is the retry loop: after a 429 (rate limit), a 5xx, a timeout
 * or a failed connection it sends the request again, when and as often as {@link RetryPolicy} says.
 *
 * @param trace discards its lines if a {@link ToolCallInterceptor} writes the trace instead
 */
record ModelCallExecutor(
    ResponseSource source,
    TrialMeters meters,
    TraceWriter trace,
    CountDownLatch trialEnded,
    ProviderProbe probe) {
  private static final Duration POLL_INTERVAL = Duration.ofMillis(100);

  void execute(ModelRequest request, byte[] body, Caller caller)
      throws IOException, InterruptedException {
    if (!request.generates()) {
      source.send(request, body, caller).sendTo(caller.sink(), source.redactor());
      return;
    }
    if (meters.health().isMain(request.model())
        || meters.health().wouldBeMain(request.model(), !request.offeredTools().isEmpty())) {
      meters.ledger().sentEffort(request.effort());
    }
    traceResults(request);
    int conversation = meters.transcript().asked(request);
    Call call = new Call(request, body, caller);
    call.listener = meters.callListener().map(listener -> listener.asked(request)).orElse(null);
    try {
      call.runWithRetries();
    } finally {
      call.report(conversation);
    }
  }

  /** Sends a probe, with no retry. It is charged, but is not one of the agent's calls. */
  CallOutcome sendOnce(ModelRequest request, byte[] body, Caller caller, CallProgress progress)
      throws IOException, InterruptedException {
    Call call = new Call(request, body, caller);
    call.progress = progress;
    return call.tryOnce().<CallOutcome>map(FailedTry::failure).orElseGet(call::lastOutcome);
  }

  /** Some servers reuse a call id in each turn, so only the newest results with that id count. */
  void traceResults(ModelRequest request) {
    request.codec().toolResults(request.body()).stream()
        .collect(Collectors.groupingBy(ToolResult::id, LinkedHashMap::new, Collectors.toList()))
        .forEach((id, results) ->
            results.stream()
                .skip(Math.max(0, results.size() - trace.awaited(id)))
                .forEach(result -> trace.answered(id, result.output(), result.failed())));
  }

  /**
   * A try that failed before the caller received anything that rules out a retry.
   *
   * @param retryAfter the delay that the provider asked for
   * @param reply what the caller gets if there is no retry
   */
  private record FailedTry(Failed failure, Optional<Duration> retryAfter, UpstreamResponse reply) {}

  private final class Call {
    private final ModelRequest request;
    private final byte[] body;
    private final Caller caller;
    private final long started = meters.ticker().nanos();
    private final Duration overlapBefore = meters.health().overlap();
    private CallProgress progress = new CallProgress(meters.ticker());
    private Duration silenceAtEnd = Duration.ZERO;
    private @Nullable CallOutcome outcome;
    private ModelCallListener.@Nullable CallListener listener;
    private @Nullable ResponseAssembler assembler;
    private Optional<TranscriptWriter.Answer> answer = Optional.empty();
    private @Nullable ResponseRelay withOutput;
    private Usage usage = Usage.UNREPORTED;
    private Probe probed = Probe.NOT_SENT;

    Call(ModelRequest request, byte[] body, Caller caller) {
      this.request = request;
      this.body = body;
      this.caller = caller;
    }

    void runWithRetries() throws IOException, InterruptedException {
      String model = request.model();
      RetryPolicy retries = source.retryPolicy(meters.health().isFailing(model));
      long number = meters.health().begin(model, !request.offeredTools().isEmpty());
      String name = "call " + number + " to " + model + ": ";
      waitFor(Phase.FIRST_BYTE);
      try {
        Duration stated = meters.waitTimer().statedWaitLeft();
        if (stated.isPositive() && !sleepUnlessGivenUp(stated)) {
          return;
        }
        for (var failedTry = tryOnce(); failedTry.isPresent(); failedTry = tryOnce()) {
          Failed failed = failedTry.get().failure();
          outcome = failed;
          Optional<Duration> wait = retries.nextDelay(failed.kind(), failedTry.get().retryAfter());
          if (wait.isEmpty() && mayHaveRecovered(failed)) {
            wait = Optional.of(Duration.ZERO);
          }
          if (wait.isEmpty()) {
            failedTry.get().reply().sendTo(caller.sink(), source.redactor());
            return;
          }
          long millis = source.isReal() ? wait.get().toMillis() : 0;
          meters.log().add(name + "retry in " + millis + " ms, because " + failed.describe());
          waitFor(Phase.RETRY);
          if (!sleepUnlessGivenUp(Duration.ofMillis(millis))) {
            return;
          }
          meters.ledger().retried();
          progress = new CallProgress(meters.ticker());
        }
      } finally {
        end(number, name);
      }
    }

    void report(int conversation) throws IOException {
      if (listener != null) {
        listener.ended(assembler == null ? Optional.empty() : assembler.finish());
      }
      if (answer.isPresent()) {
        Duration elapsed = meters.ticker().since(started);
        meters.transcript().answered(conversation, request.model(), answer.get(), usage, elapsed);
      }
    }

    /**
     * Probes once, when the retries are used up. If the probe is answered, an outage may have just
     * ended, and only one more try can tell that from a request that always fails.
     */
    private boolean mayHaveRecovered(Failed failed) throws IOException, InterruptedException {
      if (probed != Probe.NOT_SENT
          || !failed.kind().isProviderFault()
          || !meters.health().isMain(request.model())
          || hasTrialEnded()) {
        return false;
      }
      waitFor(Phase.RETRY);
      probed = probe.check(request.model(), failed.kind(), failed.what());
      return probed == Probe.ANSWERED;
    }

    private void end(long number, String name) throws IOException, InterruptedException {
      CallOutcome last = lastOutcome();
      ProviderHealth health = meters.health();
      if (withOutput != null) {
        probe.gotOutput(request, caller);
        health.gotOutput();
        if (last instanceof CallOutcome.Answered) {
          health.turns().answered(request, withOutput.callIds(), withOutput.endedTurn());
        }
      }
      String evidence = meters.log().add(name + last.describe());
      health.end(number, request.model(), last, evidence, this::forRepeat);
      if (last instanceof CallOutcome.Answered && health.isMain(request.model())) {
        probe.answered(request, body.length, caller);
      }
      try {
        if (probed == Probe.FAILED) {
          health.probed(number, probed);
        } else if (last instanceof Failed && !hasTrialEnded()) {
          waitFor(Phase.RETRY);
          probe.settle();
        }
      } finally {
        waitFor(Phase.NOTHING);
      }
    }

    /** Empty if it was already sent again after a probe, or if the agent stopped reading. */
    private Optional<FailedRequest> forRepeat() {
      if (probed != Probe.NOT_SENT || progress.wasHeldUp()) {
        return Optional.empty();
      }
      Duration overlap = meters.health().overlap().minus(overlapBefore);
      var form = PlainRequest.Form.of(request, caller);
      return Optional.of(new FailedRequest(form, body, silenceAtEnd, withOutput != null, overlap));
    }

    private CallOutcome lastOutcome() {
      return requireNonNullElse(
          outcome, new CallOutcome.Interrupted(meters.ticker().since(started), false));
    }

    /** Sends the request once. Returns empty if the call is over, with nothing to retry. */
    private Optional<FailedTry> tryOnce() throws IOException, InterruptedException {
      try (UsageLedger.Charge charge = meters.ledger().begin(request.model(), source.isReal())) {
        return send(charge);
      } finally {
        silenceAtEnd = progress.silence();
      }
    }

    private Optional<FailedTry> send(UsageLedger.Charge charge)
        throws IOException, InterruptedException {
      UpstreamResponse reply;
      try {
        reply = source.send(request, body, caller);
        if (reply.status() / 100 != 2) {
          charge.rejected(reply.status());
          return Optional.of(readError(reply));
        }
      } catch (Caller.Left e) {
        outcome = new CallOutcome.Interrupted(progress.silence(), false);
        throw e;
      } catch (IOException e) {
        charge.failed(e);
        if (e instanceof SocketTimeoutException) {
          return failedTry(new Failed(ApiError.Kind.STALL, String.valueOf(e.getMessage())));
        }
        String what = "could not be reached (" + e.getMessage() + ")";
        return failedTry(new Failed(ApiError.Kind.CONNECTION_FAILED, what));
      }
      // Only a listener needs the whole answer in memory.
      if (listener != null) {
        assembler = new ResponseAssembler(request.codec());
        reply = reply.withBody(new TeeInputStream(reply.body(), assembler));
      }
      AnswerText text = meters.transcript().newAnswerText(request.codec().api());
      ResponseRelay relay =
          new ResponseRelay(
              request.codec(), charge, trace, text, this::hasTrialEnded, meters.ticker(), progress);
      try {
        relay.relay(reply, caller.sink(), source, () -> waitFor(Phase.NOTHING));
      } catch (IOException e) {
        if (!caller.canRestart().getAsBoolean()) {
          throw e;
        }
      } finally {
        outcome = relay.outcome();
        answer = relay.answer();
        usage = charge.usage();
        withOutput = relay.hasOutput() ? relay : withOutput;
      }
      Optional<Duration> stated = relay.statedWait().filter(wait -> !RetryPolicy.isTooLong(wait));
      if (outcome instanceof Failed failed && caller.canRestart().getAsBoolean()) {
        return failedTry(failed).map(one -> new FailedTry(failed, stated, one.reply()));
      }
      stated
          .filter(_ -> meters.health().isMain(request.model()))
          .ifPresent(wait -> meters.waitTimer().waitAsStated(wait, trialEnded));
      return Optional.empty();
    }

    private Optional<FailedTry> failedTry(Failed failed) {
      SyntheticResponse error = request.codec().error(502, "The provider " + failed.what() + ".");
      return Optional.of(new FailedTry(failed, Optional.empty(), UpstreamResponse.of(error)))
          .filter(_ -> !hasTrialEnded());
    }

    private FailedTry readError(UpstreamResponse reply) throws IOException {
      byte[] bytes;
      try (InputStream in = reply.body()) {
        bytes = source.redactor().redact(in.readAllBytes());
      }
      ResponseDecoder decoder = new ResponseDecoder(request.codec());
      decoder.accept(bytes, bytes.length);
      decoder.finish();
      ApiError error = decoder.state().error().orElseGet(() -> ApiError.ofText(decoder.text()));
      Optional<String> untried =
          Optional.of(request.model()).filter(_ -> !meters.health().answered());
      ApiError.Kind kind = error.kind(reply.status(), untried);
      Optional<Duration> retryAfter =
          RetryPolicy.retryAfter(reply.headers(), meters.clock().instant()).or(error::retryAfter);
      String what = "answered " + reply.status();
      if (kind.isRetryable() && retryAfter.filter(RetryPolicy::isTooLong).isPresent()) {
        kind = ApiError.Kind.NO_QUOTA;
        what += " and asked for a wait of " + retryAfter.orElseThrow().toSeconds() + " s";
      }
      Failed failed = new Failed(kind, Optional.of(reply.status()), what).quoting(error);
      return new FailedTry(failed, retryAfter, reply.withBody(new ByteArrayInputStream(bytes)));
    }

    /**
     * Only a call to the run's model pauses the agent's timeout, because the agent keeps working
     * during a side call.
     */
    private void waitFor(Phase phase) {
      boolean main = meters.health().isMain(request.model());
      meters.waitTimer().enter(this, main ? phase : Phase.NOTHING);
    }

    /** False if the trial ended or the caller left meanwhile. */
    private boolean sleepUnlessGivenUp(Duration wait) throws InterruptedException {
      long since = meters.ticker().nanos();
      Duration left = wait;
      while (!trialEnded.await(
              Math.min(left.toNanos(), POLL_INTERVAL.toNanos()), TimeUnit.NANOSECONDS)
          && !caller.hasLeft().getAsBoolean()) {
        left = wait.minus(meters.ticker().since(since));
        if (!left.isPositive()) {
          return true;
        }
      }
      return false;
    }

    private boolean hasTrialEnded() {
      return trialEnded.getCount() == 0;
    }
  }
}
