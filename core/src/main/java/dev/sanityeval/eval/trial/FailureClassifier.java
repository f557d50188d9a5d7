package dev.sanityeval.eval.trial;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.sanityeval.agent.AgentResult;
import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.domain.trial.TrialResult;
import dev.sanityeval.domain.usage.UsageReport;
import dev.sanityeval.eval.plan.Plan;
import dev.sanityeval.eval.store.TrialFolder;
import dev.sanityeval.gateway.server.Cutoff;
import dev.sanityeval.gateway.server.ProviderFault;
import dev.sanityeval.gateway.trace.TrialLogs;
import dev.sanityeval.grading.Verdict;
import dev.sanityeval.grading.workspace.IntegrityViolation;
import dev.sanityeval.grading.workspace.Solution;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.errors.FailureKind;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.Json;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The one place that says whose failure a trial was. docs/grading.md gives the same order. */
final class FailureClassifier {

  record Classification(
      TrialResult.Status status,
      double score,
      TrialResult.@Nullable Failure failure,
      @Nullable String error) {}

  private final Plan.Trial trial;
  private final TrialState state;
  private final AgentResult agentResult;

  private FailureClassifier(Plan.Trial trial, TrialState state, AgentResult agentResult) {
    this.trial = trial;
    this.state = state;
    this.agentResult = agentResult;
  }

  static Classification judge(Plan.Trial trial, TrialState state) {
    String skipped = trial.planned().skipped();
    if (skipped != null) {
      return new Classification(TrialResult.Status.SKIPPED, 0, null, skipped);
    }
    EnvironmentException breakdown = state.breakdown;
    return breakdown != null
        ? environments(breakdown.kind(), TrialFolder.TEST_LOG, breakdown.getMessage())
        : new FailureClassifier(trial, state, requireNonNull(state.agentResult)).judge();
  }

  private Classification judge() {
    if (!state.violations.isEmpty()) {
      return new Classification(
          TrialResult.Status.INTEGRITY_VIOLATION,
          0,
          new TrialResult.Failure(
              FailureKind.Owner.AGENT, FailureKind.INTEGRITY_VIOLATION, "integrity.json", false),
          IntegrityViolation.describe(state.violations));
    }
    if (state.verdict != null && state.verdict.passed()) {
      return new Classification(
          state.timedOut() ? TrialResult.Status.PARTIAL_PASS : TrialResult.Status.PASS,
          1,
          null,
          null);
    }
    return switch (agentResult.gatewayReport().cutoff().orElse(null)) {
      case null -> providers().or(this::environments).or(this::undecided).orElseGet(this::agents);
      case Cutoff.TrialCap _ -> undecided().orElseGet(this::agents);
      case Cutoff.RunCap cap ->
          environments(FailureKind.RUN_CAP, TrialLogs.GATEWAY_LOG, cap.describe());
      case Cutoff other ->
          environments(FailureKind.UNCOUNTABLE, TrialLogs.GATEWAY_LOG, other.describe());
    };
  }

  private Optional<Classification> providers() {
    // A CLI reports a host that we refused it as a failure of its provider.
    boolean ourDoing =
        !agentResult.metered()
            && isLockedOut()
            && agentResult
                .fault()
                .filter(fault -> fault.what().matches("answered (?!403).*"))
                .isEmpty();
    return agentResult
        .fault()
        .filter(fault -> fault.kind().isProviders() && !ourDoing)
        .map(fault ->
            new Classification(
                TrialResult.Status.UNSCORED,
                0,
                new TrialResult.Failure(
                    FailureKind.Owner.PROVIDER,
                    FailureKind.valueOf(fault.kind().name()),
                    fault.evidence(),
                    !agentResult.metered()),
                (agentResult.metered()
                        ? ""
                        : "by the CLI's own events, which are weaker evidence than the gateway's, ")
                    + "the provider "
                    + fault.what()
                    + refusals()));
  }

  private Optional<Classification> environments() {
    ExitStatus exit = agentResult.exit();
    if (exit.reason() == ExitStatus.Reason.HOST_OUT_OF_MEMORY) {
      return Optional.of(
          environments(
              FailureKind.HOST_OUT_OF_MEMORY, TrialLogs.AGENT_LOG, "the agent " + exit.describe()));
    }
    if (exit.suggestsMissingProgram() && didNothing()) {
      // It is how a wrapper or the loader gives up.
      return Optional.of(
          environments(
              FailureKind.AGENT_NOT_STARTED,
              TrialLogs.AGENT_LOG,
              "the agent "
                  + exit.describe()
                  + " before it did anything; share what it needs by sandbox.shared_readonly_dirs"));
    }
    if (neverGotOut() && agentResult.gatewayReport().refusal().isPresent()) {
      return Optional.of(
          environments(
              FailureKind.CALL_REFUSED,
              TrialLogs.GATEWAY_LOG,
              "the agent reached no model; the gateway "
                  + agentResult.gatewayReport().refusal().get()));
    }
    return Optional.of(
            environments(
                FailureKind.HOST_REFUSED,
                TrialLogs.GATEWAY_LOG,
                "the agent changed no file" + refusals()))
        .filter(_ -> isLockedOut());
  }

  private static Classification environments(FailureKind kind, String evidence, String error) {
    return new Classification(
        TrialResult.Status.UNSCORED,
        0,
        new TrialResult.Failure(FailureKind.Owner.ENVIRONMENT, kind, evidence, false),
        error);
  }

  /** A judge that was asked and failed is a provider's; anything else is ours to mend. */
  private Optional<Classification> undecided() {
    return Optional.ofNullable(state.undecided)
        .map(assertion ->
            new Classification(
                TrialResult.Status.UNSCORED,
                0,
                assertion.actual().startsWith(ModelJudge.FAILURE)
                    ? new TrialResult.Failure(
                        FailureKind.Owner.PROVIDER, FailureKind.JUDGE_FAILED, ModelJudge.LOG, false)
                    : new TrialResult.Failure(
                        FailureKind.Owner.ENVIRONMENT,
                        FailureKind.ASSERTION_UNDECIDED,
                        TrialFolder.TEST_LOG + ":" + state.errorLines.firstLine(),
                        false),
                assertion.actual()));
  }

  private boolean isLockedOut() {
    return neverGotOut() && !agentResult.gatewayReport().hosts().refused().isEmpty();
  }

  /** Only a run's first trial counts: after that the agent has shown that it can work. */
  private boolean neverGotOut() {
    UsageReport usageReport = agentResult.gatewayReport().usageReport();
    return state.first && didNothing() && (usageReport == null || usageReport.requests() == 0);
  }

  /** No model had a say, so no agent chose this. */
  private boolean didNothing() {
    Solution left = requireNonNull(state.solution);
    // What an agent did to a machine shows only in its reward.
    boolean earned = state.machine != null && state.verdict != null && state.verdict.score() > 0;
    return !earned
        && !agentResult.modelAnswered()
        && left.leftBehind().isEmpty()
        && left.files().hash().equals(requireNonNull(state.prepared).content().untouched().hash());
  }

  private String refusals() {
    List<String> refused = agentResult.gatewayReport().hosts().refused();
    List<String> all =
        Stream.concat(agentResult.gatewayReport().hosts().allowed().stream(), refused.stream())
            .toList();
    return refused.isEmpty()
        ? ""
        : "; it was refused %s; to allow that, add under [agents.%s]: allow_hosts = %s"
            .formatted(
                Wording.list(refused, 3),
                trial.resolvedAgent().name(),
                all.stream().map(Json::compact).collect(joining(", ", "[", "]")));
  }

  private Classification agents() {
    Verdict verdict = state.verdict;
    Solution solution = requireNonNull(state.solution);
    Verdict.FailureReason failureReason =
        verdict != null
            ? requireNonNull(verdict.failure())
            : new Verdict.FailureReason(
                FailureKind.SOLUTION_TOO_LARGE, solution.refusal().orElseThrow());
    FailureKind kind = failureReason.kind();
    String error = failureReason.message();
    String evidence = TrialFolder.TEST_LOG + ":" + state.errorLines.firstLine();
    if (state.errorLines.kind().equals("compile_error")
        && (kind == FailureKind.TESTS_FAILED || kind == FailureKind.TESTS_MISSING)) {
      kind = FailureKind.COMPILE_ERROR;
      error = "the solution does not compile; " + error;
    }
    if (verdict != null && trial.setup().isEmpty()) {
      error +=
          solution.hint(verdict, trial.toolchain().sources()).map(hint -> "; " + hint).orElse("");
    }
    ExitStatus exit = agentResult.exit();
    Optional<ProviderFault> refusal = agentResult.fault();
    if (agentResult.gatewayReport().cutoff().orElse(null) instanceof Cutoff.TrialCap cap) {
      kind = FailureKind.TRIAL_CAP;
      evidence = TrialLogs.GATEWAY_LOG;
      error = cap.describe() + "; " + error;
    } else if (exit.reason() != ExitStatus.Reason.EXITED
        && exit.reason() != ExitStatus.Reason.HALTED) {
      kind = exit.exhausted().orElse(FailureKind.AGENT_TIMEOUT);
      evidence = TrialLogs.AGENT_LOG;
      error = "the agent " + exit.describe() + "; " + error;
    } else if (refusal.isPresent()) {
      kind = FailureKind.valueOf(refusal.get().kind().name());
      evidence = refusal.get().evidence();
      error += "; to its last request the provider " + refusal.get().what();
    } else if (!agentResult.modelAnswered() && agentResult.gatewayReport().refusal().isPresent()) {
      evidence = TrialLogs.GATEWAY_LOG;
      error += "; the gateway " + agentResult.gatewayReport().refusal().get();
    } else if (!exit.succeeded()) {
      error = "the agent " + exit.describe() + "; " + error;
    }
    return new Classification(
        TrialResult.Status.FAIL,
        verdict == null ? 0 : verdict.score(),
        new TrialResult.Failure(FailureKind.Owner.AGENT, kind, evidence, false),
        error + refusals());
  }
}
