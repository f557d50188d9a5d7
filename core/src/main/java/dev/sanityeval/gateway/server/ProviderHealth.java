package dev.sanityeval.gateway.server;

import dev.sanityeval.gateway.llm.ApiError;
import dev.sanityeval.support.errors.Wording;
import java.time.Duration;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How a trial's calls to the run's model have ended: the evidence on which a provider is blamed.
 */
final class ProviderHealth {
  private static final int MAX_MODELS = 32;

  /** A provider that is silent for this long when the trial ends has stalled. */
  private static final Duration STALL = Duration.ofMinutes(2);

  /** The same, for one that has never answered, so that no model has had a hand in the trial. */
  private static final Duration FIRST_STALL = Duration.ofSeconds(2);

  /** How long an agent may sit on a failure before it is taken to have no way out. */
  private static final Duration PATIENCE = Duration.ofSeconds(20);

  private static final int MAX_FAILURES = 2;

  /** More, because the gateway cannot retry an answer that has begun. */
  private static final int MAX_BROKEN_STREAMS = 5;

  /** The calls to one model. */
  private static final class Calls {
    long last;
    boolean offeredTools;
    boolean answered;
    int failuresInARow;
    @Nullable ProviderFault fault;
  }

  private final @Nullable String runModel;
  private final Map<String, Calls> byModel = new LinkedHashMap<>();
  private final Duration stall;
  private long calls;
  private int open;

  /** The agent is being ended, so what it still sends changes nothing. */
  private boolean givenUp;

  private boolean timedOut;

  private long lastEnded = System.nanoTime();

  /**
   * @param timeout the agent's; silence for half of it is a stall too
   */
  ProviderHealth(@Nullable String runModel, Duration timeout) {
    stall =
        Duration.ofMillis(
            Math.clamp(timeout.toMillis() / 2, FIRST_STALL.toMillis(), STALL.toMillis()));
    this.runModel = runModel;
  }

  /** Gives a call its number. */
  synchronized long begin(String model, boolean offersTools) {
    if (byModel.size() < MAX_MODELS) {
      byModel.putIfAbsent(model, new Calls());
    }
    Optional.ofNullable(byModel.get(model))
        .ifPresent(ofModel -> ofModel.offeredTools |= offersTools);
    open++;
    return ++calls;
  }

  synchronized void end(long call, String model, CallOutcome end, String evidence) {
    open--;
    lastEnded = System.nanoTime();
    Calls ofModel = byModel.get(model);
    if (ofModel == null || call < ofModel.last || givenUp) {
      return;
    }
    switch (end) {
      case CallOutcome.Answered _ -> settle(ofModel, call, null);
      case CallOutcome.Failed(ApiError.Kind kind, Optional<Integer> status, String what) ->
          settle(
              ofModel, call, new ProviderFault(kind, status, Wording.shorten(what, 300), evidence));
      case CallOutcome.Interrupted(Duration silence, boolean begun) -> {
        if (silence.compareTo(begun || answered() || !timedOut ? stall : FIRST_STALL) >= 0
            && (begun || ofModel.fault == null)) {
          settle(
              ofModel,
              call,
              new ProviderFault(
                  ApiError.Kind.STALL,
                  Optional.empty(),
                  "was silent for " + silence.toSeconds() + " s",
                  evidence));
        } else if (begun) {
          settle(ofModel, call, null);
        }
        // A retry that was cut before any answer leaves the verdict of the call before it.
      }
    }
  }

  private static void settle(Calls ofModel, long call, @Nullable ProviderFault fault) {
    ofModel.last = call;
    ofModel.fault = fault;
    ofModel.answered |= fault == null;
    ofModel.failuresInARow =
        fault != null && fault.kind().isProviders() ? ofModel.failuresInARow + 1 : 0;
  }

  /** Whether any model has had a say. */
  synchronized boolean answered() {
    return byModel.values().stream().anyMatch(ofModel -> ofModel.answered);
  }

  synchronized boolean isMain(String model) {
    return main().equals(Optional.ofNullable(byModel.get(model)));
  }

  /** Whether a first call to this model would make it the run's. */
  synchronized boolean wouldBeMain(String model, boolean offersTools) {
    return model.equals(runModel)
        || (!byModel.containsKey(runModel)
            && byModel.values().stream()
                .noneMatch(other -> other.answered && (other.offeredTools || !offersTools)));
  }

  /** The agent's time ran out, so it did not choose to leave the calls that are open. */
  synchronized void timedOut() {
    timedOut = true;
  }

  /** Whether the last call to this model failed through the provider, for all its retries. */
  synchronized boolean isFailing(String model) {
    return byModel.containsKey(model) && byModel.get(model).failuresInARow > 0;
  }

  /** Since the last call ended; zero while one is open. */
  synchronized Duration idle() {
    return open > 0 ? Duration.ZERO : Duration.ofNanos(System.nanoTime() - lastEnded);
  }

  /** Whether to wait for the agent no longer. Some would retry until their time is up. */
  synchronized boolean isHopeless() {
    givenUp |= seemsHopeless();
    return givenUp;
  }

  private boolean seemsHopeless() {
    Calls main = main().orElseGet(Calls::new);
    if (main.fault == null || main.failuresInARow == 0) {
      return false;
    }
    return main.fault.kind() == ApiError.Kind.STREAM_ERROR
        ? main.failuresInARow >= MAX_BROKEN_STREAMS
        : main.failuresInARow >= MAX_FAILURES || idle().compareTo(PATIENCE) >= 0;
  }

  /**
   * What went wrong with the last call to the run's model. Calls to other models do not count, or
   * an agent could ask for one that does not exist.
   */
  synchronized Optional<ProviderFault> fault() {
    return main().map(ofModel -> ofModel.fault);
  }

  /**
   * Where the run names an alias or no model, its model is the first one called, with a preference
   * for one that was offered tools, as a title or a router is not, and then for one that answered.
   */
  private Optional<Calls> main() {
    return Optional.ofNullable(runModel)
        .map(byModel::get)
        .or(() ->
            byModel.values().stream()
                .min(
                    Comparator.comparing((Calls c) -> !c.offeredTools)
                        .thenComparing(c -> !c.answered)));
  }
}
