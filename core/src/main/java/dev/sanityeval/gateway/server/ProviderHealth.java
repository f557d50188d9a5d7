package dev.sanityeval.gateway.server;

import dev.sanityeval.gateway.llm.ApiError;
import dev.sanityeval.gateway.server.ProviderFault.Probe;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.process.Ticker;
import java.time.Duration;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Tracks how a trial's model calls ended. This is the evidence for attributing a failure to the
 * provider, and for stopping an agent whose provider is down.
 */
final class ProviderHealth {
  private static final int MAX_MODELS = 32;

  /** A provider that is silent for this long when the trial ends has stalled. */
  private static final Duration STALL_LIMIT = Duration.ofMinutes(2);

  /** The same limit when the agent timed out before any model answered. */
  private static final Duration FIRST_STALL_LIMIT = Duration.ofSeconds(2);

  /** An agent that makes no call for this long after a failed one is assumed to be stuck. */
  private static final Duration MAX_IDLE_AFTER_FAILURE = Duration.ofSeconds(20);

  private static final int MAX_FAILURES = 2;

  /**
   * Higher than MAX_FAILURES, because the gateway cannot retry a response that has started. It also
   * applies to failures that the agent's own requests cause.
   */
  private static final int MAX_BROKEN_STREAMS = 5;

  /** The last call to the run's model, which failed. */
  record FailedCall(long number, String model, ProviderFault fault) {}

  /** The calls to one model. */
  private static final class Calls {
    String model = "";
    long last;
    boolean offeredTools;
    boolean answered;
    int failuresInARow;
    @Nullable ProviderFault fault;
  }

  private final @Nullable String runModel;
  private final Map<String, Calls> byModel = new LinkedHashMap<>();
  private final Duration stall;
  private final Ticker ticker;
  private final TurnTracker turns = new TurnTracker();
  private final FloodDetector floods;
  private boolean gotOutput;
  private boolean hadWholeAttempt;
  private long calls;
  private int open;

  /** The agent is being stopped, so its remaining calls are ignored. */
  private boolean stopping;

  private boolean timedOut;

  private long lastEnded;
  private long overlapNanos;
  private long overlapCounted;
  private long requestOfCall;
  private Optional<FailedRequest> request = Optional.empty();

  /**
   * @param timeout the agent's timeout; silence for half of it also counts as a stall
   */
  ProviderHealth(@Nullable String runModel, Duration timeout, Ticker ticker) {
    stall = withinStallLimits(timeout.dividedBy(2));
    this.runModel = runModel;
    this.ticker = ticker;
    floods = new FloodDetector(ticker);
    lastEnded = ticker.nanos();
  }

  static Duration withinStallLimits(Duration silence) {
    return Duration.ofMillis(
        Math.clamp(silence.toMillis(), FIRST_STALL_LIMIT.toMillis(), STALL_LIMIT.toMillis()));
  }

  Duration stallLimit() {
    return stall;
  }

  /** Records the start of a call, and returns its number. */
  synchronized long begin(String model, boolean offersTools) {
    if (byModel.size() < MAX_MODELS || byModel.containsKey(model) || model.equals(runModel)) {
      track(model).offeredTools |= offersTools;
    }
    floods.callBegan();
    countOverlap();
    open++;
    return ++calls;
  }

  private Calls track(String model) {
    Calls ofModel = byModel.computeIfAbsent(model, _ -> new Calls());
    ofModel.model = model;
    return ofModel;
  }

  /** The time so far in which several calls were open. */
  synchronized Duration overlap() {
    countOverlap();
    return Duration.ofNanos(overlapNanos);
  }

  private void countOverlap() {
    long now = ticker.nanos();
    overlapNanos += open > 1 ? now - overlapCounted : 0;
    overlapCounted = now;
  }

  /** Records the end of a call, and keeps its request if this is now the {@link #failedCall}. */
  synchronized void end(
      long call,
      String model,
      CallOutcome outcome,
      String evidence,
      Supplier<Optional<FailedRequest>> forRepeat) {
    end(call, model, outcome, evidence);
    if (failedCall().filter(failed -> failed.number() == call).isPresent()) {
      requestOfCall = call;
      request = forRepeat.get();
    }
  }

  synchronized void end(long call, String model, CallOutcome outcome, String evidence) {
    countOverlap();
    open--;
    notifyAll();
    lastEnded = ticker.nanos();
    // An answer counts whenever it comes, or an agent could hide it behind other calls.
    if (outcome instanceof CallOutcome.Answered
        || (outcome instanceof CallOutcome.Interrupted cut
            && cut.begun()
            && cut.silence().compareTo(stall) < 0)) {
      track(model).answered = true;
    }
    Calls ofModel = byModel.get(model);
    if (ofModel == null || call < ofModel.last || stopping) {
      return;
    }
    switch (outcome) {
      case CallOutcome.Answered _ -> recordOutcome(ofModel, call, null);
      case CallOutcome.Failed(ApiError.Kind kind, Optional<Integer> status, String what) ->
          recordOutcome(
              ofModel, call, new ProviderFault(kind, status, Wording.shorten(what, 300), evidence));
      case CallOutcome.Interrupted(Duration silence, boolean begun) -> {
        Duration limit = timedOut && !begun && !answered() ? FIRST_STALL_LIMIT : stall;
        if (silence.compareTo(limit) >= 0 && (begun || ofModel.fault == null)) {
          String what = "was silent for " + silence.toSeconds() + " s";
          var fault = new ProviderFault(ApiError.Kind.STALL, Optional.empty(), what, evidence);
          recordOutcome(ofModel, call, fault);
        } else if (begun) {
          recordOutcome(ofModel, call, null);
        }
        // Otherwise the call was cut off before any response, and the previous outcome stands.
      }
    }
  }

  private static void recordOutcome(Calls ofModel, long call, @Nullable ProviderFault fault) {
    ofModel.last = call;
    ofModel.fault = fault;
    ofModel.failuresInARow =
        fault != null && fault.kind().isProviderFault() ? ofModel.failuresInARow + 1 : 0;
  }

  /**
   * Waits up to a second for open calls to be recorded. An agent gets an error before its call is
   * recorded, and may already have exited.
   */
  synchronized void awaitOpenCalls() throws InterruptedException {
    for (int i = 0; i < 20 && open > 0; i++) {
      wait(50);
    }
  }

  /** Whether any model has answered. */
  synchronized boolean answered() {
    return byModel.values().stream().anyMatch(ofModel -> ofModel.answered);
  }

  /** Records that a model produced output, even if its response then broke off. */
  synchronized void gotOutput() {
    gotOutput = true;
  }

  /** Records that the agent is started, for the first time or again. */
  synchronized void attemptBegins() {
    // A call that is still open may be a stall that used up the last attempt.
    hadWholeAttempt |= open == 0 && main().filter(main -> main.answered).isPresent();
  }

  TurnTracker turns() {
    return turns;
  }

  boolean floodedLately() {
    return floods.floodedLately();
  }

  synchronized ModelWork work() {
    if (main().filter(main -> main.answered).isPresent()) {
      return hadWholeAttempt || turns.isFinished() ? ModelWork.FINISHED : ModelWork.UNDER_WAY;
    }
    return answered() ? ModelWork.OTHER_MODEL : gotOutput ? ModelWork.BROKEN_OFF : ModelWork.NONE;
  }

  synchronized Optional<String> mainModel() {
    return main().map(main -> main.model);
  }

  synchronized Optional<FailedCall> failedCall() {
    return main()
        .flatMap(main -> fault().map(fault -> new FailedCall(main.last, main.model, fault)));
  }

  /** Gives a failed call's request only once, so that it is repeated only once. */
  synchronized Optional<FailedRequest> takeRequest(long call) {
    Optional<FailedRequest> taken = request.filter(_ -> requestOfCall == call);
    request = Optional.empty();
    return taken;
  }

  /** Adds a probe's result to the fault of a call, unless a later call has ended since. */
  synchronized void probed(long call, Probe result) {
    for (Calls ofModel : byModel.values()) {
      if (ofModel.last == call && ofModel.fault != null) {
        ofModel.fault = ofModel.fault.with(result);
      }
    }
  }

  synchronized boolean isMain(String model) {
    return main().equals(Optional.ofNullable(byModel.get(model)));
  }

  /** Whether a first call to this model would make it the run's model. */
  synchronized boolean wouldBeMain(String model, boolean offersTools) {
    return model.equals(runModel)
        || (!byModel.containsKey(runModel)
            && byModel.values().stream()
                .noneMatch(other -> other.answered && (other.offeredTools || !offersTools)));
  }

  /** Records that the agent timed out, so it did not abandon its open calls by choice. */
  synchronized void timedOut() {
    timedOut = true;
  }

  /** Whether the last call to this model failed because of the provider, after all its retries. */
  synchronized boolean isFailing(String model) {
    return byModel.containsKey(model) && byModel.get(model).failuresInARow > 0;
  }

  /** The time since the last call ended; zero while one is open. */
  synchronized Duration idle() {
    return open > 0 ? Duration.ZERO : ticker.since(lastEnded);
  }

  /**
   * Whether to stop the agent because the provider is down. Some agents would retry until they time
   * out.
   */
  synchronized boolean shouldStopAgent() {
    stopping |= isProviderDown();
    return stopping;
  }

  private boolean isProviderDown() {
    Calls main = main().orElseGet(Calls::new);
    if (main.fault == null || main.failuresInARow == 0) {
      return false;
    }
    // After any output, the provider is down only if a probe has failed too.
    boolean unconfirmed = gotOutput && main.fault.probe() != Probe.FAILED;
    return (unconfirmed || main.fault.kind() == ApiError.Kind.STREAM_ERROR)
        ? main.failuresInARow >= MAX_BROKEN_STREAMS
        : main.failuresInARow >= MAX_FAILURES || idle().compareTo(MAX_IDLE_AFTER_FAILURE) >= 0;
  }

  /**
   * What went wrong with the last call to the run's model. Calls to other models do not count, or
   * an agent could blame the provider by asking for a model that does not exist.
   */
  synchronized Optional<ProviderFault> fault() {
    return main().map(ofModel -> ofModel.fault);
  }

  /**
   * The calls to the run's model: the one that the run names, if it answered. Otherwise a model
   * that was offered tools and answered, because the name may be an alias; then the named one; then
   * one that was offered tools, because calls for a title or for routing offer none; then one that
   * answered. Among equals it is the first one called.
   */
  private Optional<Calls> main() {
    return byModel.values().stream()
        .min(
            Comparator.comparing((Calls c) -> !(c.answered && c.model.equals(runModel)))
                .thenComparing(c -> !(c.answered && c.offeredTools))
                .thenComparing(c -> !c.model.equals(runModel))
                .thenComparing(c -> !c.offeredTools)
                .thenComparing(c -> !c.answered));
  }
}
