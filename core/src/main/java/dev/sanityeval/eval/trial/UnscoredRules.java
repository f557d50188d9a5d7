package dev.sanityeval.eval.trial;

import dev.sanityeval.agent.AgentResult;
import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.domain.trial.HostAccess;
import dev.sanityeval.domain.trial.TrialResult;
import dev.sanityeval.gateway.llm.ApiError;
import dev.sanityeval.gateway.server.Cutoff;
import dev.sanityeval.gateway.server.ModelWork;
import dev.sanityeval.gateway.server.ProviderFault;
import dev.sanityeval.gateway.trace.TrialLogs;
import dev.sanityeval.support.errors.FailureKind;
import java.util.Optional;

/**
 * Decides whether a trial that did not pass is unscored. It is if no model worked on it, or if
 * something that the agent cannot cause cut the model's work short.
 *
 * @param untouched whether the agent changed no file
 */
record UnscoredRules(TrialFacts facts, AgentResult agent, boolean untouched) {
  private static final int FORBIDDEN = 403;

  /** Empty if the failure is the agent's. */
  Optional<Classification> apply() {
    return switch (agent.work()) {
      case NONE -> withoutModel();
      case BROKEN_OFF -> untouched ? withoutModel() : cutShort();
      case OTHER_MODEL -> withOtherModel();
      case UNDER_WAY -> cutShort();
      case FINISHED -> Optional.empty();
    };
  }

  private Optional<Classification> cutShort() {
    return switch (cutoff().orElse(null)) {
      case null ->
          agent
              .fault()
              .filter(ProviderFault::isProviders)
              .map(this::ofProvider)
              .or(this::outOfMemory);
      case Cutoff.TrialCap _, Cutoff.UsageAvoided _ -> Optional.empty();
      // The agent chose that model, after one with a price had answered.
      case Cutoff.Unpriced(_, boolean requested)
          when requested && (!untouched || !facts.firstTrial()) ->
          Optional.empty();
      case Cutoff other -> Optional.of(ofCutoff(other));
    };
  }

  /**
   * The model that answered either wrote a title while the real one was failing, or did the work,
   * after which the agent asked for a model that fails.
   */
  private Optional<Classification> withOtherModel() {
    if (cutoff().isPresent()) {
      return cutShort();
    }
    boolean agentsOwnRequest =
        agent
            .fault()
            .map(fault ->
                !fault.isProviders()
                    || (fault.kind() == ApiError.Kind.BAD_MODEL && !facts.namesModel()))
            .orElse(true);
    return !untouched || (agentsOwnRequest && !facts.firstTrial()) ? outOfMemory() : withoutModel();
  }

  private Optional<Classification> withoutModel() {
    Optional<Cutoff> cutoff = cutoff().filter(found -> !(found instanceof Cutoff.TrialCap));
    if (cutoff.isPresent()) {
      return cutoff.map(this::ofCutoff);
    }
    ProviderFault fault = agent.fault().filter(found -> !isOurRefusal(found)).orElse(null);
    if (fault != null) {
      boolean refused = fault.kind() == ApiError.Kind.REQUEST_REFUSED && needsModel();
      return fault.kind().isProviderFault() || refused
          ? Optional.of(ofProvider(fault))
          : Optional.empty();
    }
    return outOfMemory().or(this::notStarted).or(this::refusedByGateway).or(this::notReached);
  }

  /** A wrapper script or the dynamic loader exits with 126 or 127. */
  private Optional<Classification> notStarted() {
    ExitStatus exit = agent.exit();
    boolean mayHaveWorked =
        !hosts().reached().isEmpty() || (facts.openNetwork() && !facts.firstTrial());
    return when(
        exit.suggestsMissingProgram() && untouched && (needsModel() || !mayHaveWorked),
        FailureKind.AGENT_NOT_STARTED,
        TrialLogs.AGENT_LOG,
        "the agent "
            + exit.describe()
            + " before it did anything; share what it needs by sandbox.shared_readonly_dirs");
  }

  private Optional<Classification> refusedByGateway() {
    Optional<String> refusal = agent.gatewayReport().refusal();
    if (refusal.isPresent() && agent.requests() == 0 && (needsModel() || isFirstAndIdle())) {
      return when(
          true,
          FailureKind.CALL_REFUSED,
          TrialLogs.GATEWAY_LOG,
          "the agent reached no model; the gateway " + refusal.get());
    }
    return when(
        wasRefusedItsHost(),
        FailureKind.HOST_REFUSED,
        TrialLogs.GATEWAY_LOG,
        "the agent changed no file" + facts.adviceOn(hosts()));
  }

  private Optional<Classification> notReached() {
    return when(
        needsModel(),
        FailureKind.MODEL_NOT_REACHED,
        TrialLogs.AGENT_LOG,
        "the agent "
            + agent.exit().describe()
            + " before its model answered; see agent.log, and check its settings"
            + facts.adviceOn(hosts()));
  }

  /** Whether the lack of an answer shows that no model worked. */
  private boolean needsModel() {
    // A case in mock mode tests the agent, and there is no model to fail.
    if (facts.mockedCase()) {
      return false;
    }
    boolean mayHaveGoneAround =
        !agent.metered() || facts.openNetwork() || !hosts().reached().isEmpty();
    return agent.requests() > 0 || (agent.needsModel() && (untouched || !mayHaveGoneAround));
  }

  /** Only a run's first trial counts: after that the agent has shown that it can work. */
  private boolean isFirstAndIdle() {
    return facts.firstTrial()
        && untouched
        && agent.work() == ModelWork.NONE
        && agent.requests() == 0;
  }

  private boolean wasRefusedItsHost() {
    return isFirstAndIdle() && !hosts().refused().isEmpty();
  }

  /** A CLI reports a host that we refused as a failure of its provider: a 403, or no status. */
  private boolean isOurRefusal(ProviderFault fault) {
    return !agent.metered()
        && wasRefusedItsHost()
        && fault.httpStatus().orElse(FORBIDDEN) == FORBIDDEN;
  }

  private Optional<Classification> outOfMemory() {
    return when(
        agent.exit().reason() == ExitStatus.Reason.HOST_OUT_OF_MEMORY,
        FailureKind.HOST_OUT_OF_MEMORY,
        TrialLogs.AGENT_LOG,
        "the agent " + agent.exit().describe());
  }

  private Classification ofProvider(ProviderFault fault) {
    FailureKind kind =
        fault.kind().isProviderFault()
            ? FailureKind.valueOf(fault.kind().name())
            : FailureKind.PROVIDER_REFUSED;
    String source =
        agent.metered()
            ? ""
            : "by the CLI's own events, which are weaker evidence than the gateway's, ";
    var failure =
        new TrialResult.Failure(
            FailureKind.Owner.PROVIDER, kind, fault.evidence(), !agent.metered());
    String repeated =
        fault.probe() == ProviderFault.Probe.REPEAT_ANSWERED
            ? "; it answered the same request when the harness sent it again"
            : "";
    String error = source + "the provider " + fault.what() + repeated + facts.adviceOn(hosts());
    return new Classification(TrialResult.Status.UNSCORED, 0, failure, error);
  }

  private Classification ofCutoff(Cutoff cutoff) {
    FailureKind kind =
        cutoff instanceof Cutoff.RunCap ? FailureKind.RUN_CAP : FailureKind.UNCOUNTABLE;
    return Classification.unscored(kind, TrialLogs.GATEWAY_LOG, cutoff.describe());
  }

  private static Optional<Classification> when(
      boolean holds, FailureKind kind, String evidence, String error) {
    return holds ? Optional.of(Classification.unscored(kind, evidence, error)) : Optional.empty();
  }

  private Optional<Cutoff> cutoff() {
    return agent.gatewayReport().cutoff();
  }

  private HostAccess hosts() {
    return agent.gatewayReport().hosts();
  }
}
