package dev.sanityeval.eval.trial;

import static dev.sanityeval.eval.trial.Classification.unscored;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.sanityeval.agent.AgentResult;
import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.domain.trial.HostAccess;
import dev.sanityeval.domain.trial.TrialResult;
import dev.sanityeval.domain.usage.UsageReport;
import dev.sanityeval.gateway.server.Cutoff;
import dev.sanityeval.gateway.server.GatewayReport;
import dev.sanityeval.gateway.server.ProviderFault;
import dev.sanityeval.gateway.trace.TrialLogs;
import dev.sanityeval.grading.Grade;
import dev.sanityeval.grading.TrialFiles;
import dev.sanityeval.grading.Verdict;
import dev.sanityeval.support.errors.FailureKind;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.Json;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The one place that decides whose failure a trial was: the provider's, the environment's, or else
 * the agent's. docs/grading.md gives the same order.
 *
 * @param firstTrial whether no trial of this agent had been scored when this one began
 */
record FailureClassifier(String agentName, boolean firstTrial) {
  private static final int FORBIDDEN = 403;

  Classification classify(AgentResult agent, Grade grade) {
    if (grade.outcome() instanceof Grade.Violation(String message)) {
      return Classification.failed(
          TrialResult.Status.INTEGRITY_VIOLATION,
          0,
          FailureKind.INTEGRITY_VIOLATION,
          "integrity.json",
          message);
    }
    if (grade.verdict().filter(Verdict::passed).isPresent()) {
      boolean late = agent.attempts().timedOut();
      return new Classification(
          late ? TrialResult.Status.PARTIAL_PASS : TrialResult.Status.PASS, 1, null, null);
    }
    return switch (agent.gatewayReport().cutoff().orElse(null)) {
      case null -> providerFailure(agent, grade).orElseGet(() -> byEnvironment(agent, grade));
      case Cutoff.TrialCap _ -> byGrade(agent, grade);
      case Cutoff.RunCap cap ->
          unscored(FailureKind.RUN_CAP, TrialLogs.GATEWAY_LOG, cap.describe());
      case Cutoff other ->
          unscored(FailureKind.UNCOUNTABLE, TrialLogs.GATEWAY_LOG, other.describe());
    };
  }

  private Optional<Classification> providerFailure(AgentResult agent, Grade grade) {
    // A CLI reports a host that we refused as a failure of its provider: a 403, or no status.
    boolean causedByUs =
        !agent.metered()
            && wasRefusedItsHost(agent, grade)
            && agent.fault().flatMap(ProviderFault::httpStatus).orElse(FORBIDDEN) == FORBIDDEN;
    String source =
        agent.metered()
            ? ""
            : "by the CLI's own events, which are weaker evidence than the gateway's, ";
    ProviderFault fault = agent.fault().orElse(null);
    if (fault == null || !fault.kind().isProviderFault() || causedByUs) {
      return Optional.empty();
    }
    var failure =
        new TrialResult.Failure(
            FailureKind.Owner.PROVIDER, kindOf(fault), fault.evidence(), !agent.metered());
    String error = source + "the provider " + fault.what() + refusedHosts(agent);
    return Optional.of(new Classification(TrialResult.Status.UNSCORED, 0, failure, error));
  }

  private static FailureKind kindOf(ProviderFault fault) {
    return FailureKind.valueOf(fault.kind().name());
  }

  /** Blames the environment if there is evidence for that, and otherwise goes by the grade. */
  private Classification byEnvironment(AgentResult agent, Grade grade) {
    ExitStatus exit = agent.exit();
    Optional<String> refusal = agent.gatewayReport().refusal();
    if (exit.reason() == ExitStatus.Reason.HOST_OUT_OF_MEMORY) {
      return unscored(
          FailureKind.HOST_OUT_OF_MEMORY, TrialLogs.AGENT_LOG, "the agent " + exit.describe());
    }
    // A wrapper script or the dynamic loader exits like this.
    if (exit.suggestsMissingProgram() && didNothing(agent, grade)) {
      return unscored(
          FailureKind.AGENT_NOT_STARTED,
          TrialLogs.AGENT_LOG,
          "the agent "
              + exit.describe()
              + " before it did anything; share what it needs by sandbox.shared_readonly_dirs");
    }
    if (neverReachedModel(agent, grade) && refusal.isPresent()) {
      return unscored(
          FailureKind.CALL_REFUSED,
          TrialLogs.GATEWAY_LOG,
          "the agent reached no model; the gateway " + refusal.get());
    }
    return wasRefusedItsHost(agent, grade)
        ? unscored(
            FailureKind.HOST_REFUSED,
            TrialLogs.GATEWAY_LOG,
            "the agent changed no file" + refusedHosts(agent))
        : byGrade(agent, grade);
  }

  private boolean wasRefusedItsHost(AgentResult agent, Grade grade) {
    return neverReachedModel(agent, grade) && !agent.gatewayReport().hosts().refused().isEmpty();
  }

  /** Only a run's first trial counts: after that the agent has shown that it can work. */
  private boolean neverReachedModel(AgentResult agent, Grade grade) {
    UsageReport usage = agent.gatewayReport().usageReport();
    return firstTrial && didNothing(agent, grade) && (usage == null || usage.requests() == 0);
  }

  /** No model answered and no file changed, so the result is nothing that an agent chose. */
  private static boolean didNothing(AgentResult agent, Grade grade) {
    return grade.untouched() && !agent.modelAnswered();
  }

  private String refusedHosts(AgentResult agent) {
    HostAccess hosts = agent.gatewayReport().hosts();
    return hosts.refused().isEmpty()
        ? ""
        : "; it was refused %s; to allow that, add under [agents.%s]: allow_hosts = %s"
            .formatted(
                Wording.list(hosts.refused(), 3),
                agentName,
                Stream.concat(hosts.allowed().stream(), hosts.refused().stream())
                    .map(Json::compact)
                    .collect(joining(", ", "[", "]")));
  }

  private Classification byGrade(AgentResult agent, Grade grade) {
    return switch (grade.outcome()) {
      case Grade.Undecided(FailureKind kind, String evidence, String message) ->
          unscored(kind, evidence, message);
      case Grade.TooLarge(String message) ->
          agentFailure(
              agent, grade, 0, new Verdict.FailureReason(FailureKind.SOLUTION_TOO_LARGE, message));
      case Verdict verdict ->
          agentFailure(agent, grade, verdict.score(), requireNonNull(verdict.failure()));
      case Grade.Violation _ -> throw new IllegalStateException("a violation is classified first");
    };
  }

  /** How the agent ended says more than the tests that then failed, so it names the kind. */
  private Classification agentFailure(
      AgentResult agent, Grade grade, double score, Verdict.FailureReason graded) {
    FailureKind kind = graded.kind();
    String error = graded.message();
    String evidence = TrialFiles.TEST_LOG + ":" + grade.errorLines().firstLine();
    ExitStatus exit = agent.exit();
    GatewayReport gateway = agent.gatewayReport();
    if (gateway.cutoff().orElse(null) instanceof Cutoff.TrialCap cap) {
      kind = FailureKind.TRIAL_CAP;
      evidence = TrialLogs.GATEWAY_LOG;
      error = cap.describe() + "; " + error;
    } else if (exit.reason() != ExitStatus.Reason.EXITED
        && exit.reason() != ExitStatus.Reason.HALTED) {
      kind = exit.exhausted().orElse(FailureKind.AGENT_TIMEOUT);
      evidence = TrialLogs.AGENT_LOG;
      error = "the agent " + exit.describe() + "; " + error;
    } else if (agent.fault().isPresent()) {
      ProviderFault fault = agent.fault().get();
      kind = kindOf(fault);
      evidence = fault.evidence();
      error += "; to its last request the provider " + fault.what();
    } else if (!agent.modelAnswered() && gateway.refusal().isPresent()) {
      evidence = TrialLogs.GATEWAY_LOG;
      error += "; the gateway " + gateway.refusal().get();
    } else if (!exit.succeeded()) {
      error = "the agent " + exit.describe() + "; " + error;
    }
    var failure = new TrialResult.Failure(FailureKind.Owner.AGENT, kind, evidence, false);
    return new Classification(TrialResult.Status.FAIL, score, failure, error + refusedHosts(agent));
  }
}
