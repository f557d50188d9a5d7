package dev.sanityeval.run;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.sanityeval.agent.Work;
import dev.sanityeval.gateway.Account;
import dev.sanityeval.gateway.Cutoff;
import dev.sanityeval.gateway.Fault;
import dev.sanityeval.grade.Solution;
import dev.sanityeval.grade.Verdict;
import dev.sanityeval.grade.Violation;
import dev.sanityeval.problem.EnvironmentException;
import dev.sanityeval.problem.Wording;
import dev.sanityeval.sandbox.Exit;
import dev.sanityeval.storage.Json;
import dev.sanityeval.trace.Records;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The one place that says whose failure a trial was. docs/grading.md gives the same order. */
final class Blame {
  static final String HOST_REFUSED = "host_refused";
  static final String CALL_REFUSED = "call_refused";
  static final String UNCOUNTABLE = "uncountable";

  record Judgement(
      TrialResult.Status status,
      double score,
      TrialResult.@Nullable Failure failure,
      @Nullable String error) {}

  private final Plan.Trial trial;
  private final Findings found;
  private final Work work;

  private Blame(Plan.Trial trial, Findings found, Work work) {
    this.trial = trial;
    this.found = found;
    this.work = work;
  }

  static Judgement judge(Plan.Trial trial, Findings found) {
    String skipped = trial.planned().skipped();
    if (skipped != null) {
      return new Judgement(TrialResult.Status.SKIPPED, 0, null, skipped);
    }
    EnvironmentException breakdown = found.breakdown;
    return breakdown != null
        ? environments(breakdown.kind(), TrialFolder.TEST_LOG, breakdown.getMessage())
        : new Blame(trial, found, requireNonNull(found.work)).judge();
  }

  private Judgement judge() {
    if (!found.violations.isEmpty()) {
      return new Judgement(
          TrialResult.Status.INTEGRITY_VIOLATION,
          0,
          new TrialResult.Failure(
              TrialResult.Owner.AGENT, "integrity_violation", "integrity.json", false),
          Violation.describe(found.violations));
    }
    if (found.verdict != null && found.verdict.passed()) {
      return new Judgement(
          found.timedOut() ? TrialResult.Status.PARTIAL_PASS : TrialResult.Status.PASS,
          1,
          null,
          null);
    }
    return switch (work.traffic().cutoff().orElse(null)) {
      case null -> providers().or(this::environments).or(this::undecided).orElseGet(this::agents);
      case Cutoff.TrialCap _ -> undecided().orElseGet(this::agents);
      case Cutoff.RunCap cap -> environments("run_cap", Records.GATEWAY_LOG, cap.describe());
      case Cutoff other -> environments(UNCOUNTABLE, Records.GATEWAY_LOG, other.describe());
    };
  }

  private Optional<Judgement> providers() {
    // A CLI reports a host that we refused it as a failure of its provider.
    boolean ourDoing =
        !work.metered()
            && isLockedOut()
            && work.fault().filter(fault -> fault.what().matches("answered (?!403).*")).isEmpty();
    return work.fault()
        .filter(fault -> fault.kind().isProviders() && !ourDoing)
        .map(fault ->
            new Judgement(
                TrialResult.Status.UNSCORED,
                0,
                new TrialResult.Failure(
                    TrialResult.Owner.PROVIDER,
                    Wording.nameOf(fault.kind()),
                    fault.evidence(),
                    !work.metered()),
                (work.metered()
                        ? ""
                        : "by the CLI's own events, which are weaker evidence than the gateway's, ")
                    + "the provider "
                    + fault.what()
                    + refusals()));
  }

  private Optional<Judgement> environments() {
    Exit exit = work.exit();
    if (exit.ending() == Exit.Ending.HOST_OUT_OF_MEMORY) {
      return Optional.of(
          environments(
              Wording.nameOf(exit.ending()), Records.AGENT_LOG, "the agent " + exit.describe()));
    }
    if (exit.suggestsMissingProgram() && didNothing()) {
      // It is how a wrapper or the loader gives up.
      return Optional.of(
          environments(
              "agent_not_started",
              Records.AGENT_LOG,
              "the agent "
                  + exit.describe()
                  + " before it did anything; share what it needs by sandbox.shared_readonly_dirs"));
    }
    if (neverGotOut() && work.traffic().refusal().isPresent()) {
      return Optional.of(
          environments(
              CALL_REFUSED,
              Records.GATEWAY_LOG,
              "the agent reached no model; the gateway " + work.traffic().refusal().get()));
    }
    return Optional.of(
            environments(
                HOST_REFUSED, Records.GATEWAY_LOG, "the agent changed no file" + refusals()))
        .filter(_ -> isLockedOut());
  }

  private static Judgement environments(String kind, String evidence, String error) {
    return new Judgement(
        TrialResult.Status.UNSCORED,
        0,
        new TrialResult.Failure(TrialResult.Owner.ENVIRONMENT, kind, evidence, false),
        error);
  }

  /** A judge that was asked and failed is a provider's; anything else is ours to mend. */
  private Optional<Judgement> undecided() {
    return Optional.ofNullable(found.undecided)
        .map(assertion ->
            new Judgement(
                TrialResult.Status.UNSCORED,
                0,
                assertion.actual().startsWith(ModelJudge.FAILURE)
                    ? new TrialResult.Failure(
                        TrialResult.Owner.PROVIDER, ModelJudge.FAILED, ModelJudge.LOG, false)
                    : new TrialResult.Failure(
                        TrialResult.Owner.ENVIRONMENT,
                        "assertion_undecided",
                        TrialFolder.TEST_LOG + ":" + found.errorLines.firstLine(),
                        false),
                assertion.actual()));
  }

  private boolean isLockedOut() {
    return neverGotOut() && !work.traffic().hosts().refused().isEmpty();
  }

  /** Only a run's first trial counts: after that the agent has shown that it can work. */
  private boolean neverGotOut() {
    Account account = work.traffic().account();
    return found.first && didNothing() && (account == null || account.requests() == 0);
  }

  /** No model had a say, so no agent chose this. */
  private boolean didNothing() {
    Solution left = requireNonNull(found.solution);
    // What an agent did to a machine shows only in its reward.
    boolean earned = found.machine != null && found.verdict != null && found.verdict.score() > 0;
    return !earned
        && !work.modelHadASay()
        && left.leftBehind().isEmpty()
        && left.files().hash().equals(requireNonNull(found.exam).content().untouched().hash());
  }

  private String refusals() {
    List<String> refused = work.traffic().hosts().refused();
    List<String> all =
        Stream.concat(work.traffic().hosts().allowed().stream(), refused.stream()).toList();
    return refused.isEmpty()
        ? ""
        : "; it was refused %s; to allow that, add under [agents.%s]: allow_hosts = %s"
            .formatted(
                Wording.list(refused, 3),
                trial.contestant().name(),
                all.stream().map(Json::compact).collect(joining(", ", "[", "]")));
  }

  private Judgement agents() {
    Verdict verdict = found.verdict;
    Solution solution = requireNonNull(found.solution);
    Verdict.Shortfall shortfall =
        verdict != null
            ? requireNonNull(verdict.shortfall())
            : new Verdict.Shortfall("solution_too_large", solution.refusal().orElseThrow());
    String kind = shortfall.kind();
    String error = shortfall.message();
    String evidence = TrialFolder.TEST_LOG + ":" + found.errorLines.firstLine();
    if (found.errorLines.kind().equals("compile_error") && kind.startsWith("tests_")) {
      kind = found.errorLines.kind();
      error = "the solution does not compile; " + error;
    }
    if (verdict != null && trial.setup().isEmpty()) {
      error +=
          solution.hint(verdict, trial.toolchain().sources()).map(hint -> "; " + hint).orElse("");
    }
    Exit exit = work.exit();
    Optional<Fault> refusal = work.fault();
    if (work.traffic().cutoff().orElse(null) instanceof Cutoff.TrialCap cap) {
      kind = "trial_cap";
      evidence = Records.GATEWAY_LOG;
      error = cap.describe() + "; " + error;
    } else if (exit.ending() != Exit.Ending.EXITED && exit.ending() != Exit.Ending.HALTED) {
      kind = exit.exhausted().orElse("agent_timeout");
      evidence = Records.AGENT_LOG;
      error = "the agent " + exit.describe() + "; " + error;
    } else if (refusal.isPresent()) {
      kind = Wording.nameOf(refusal.get().kind());
      evidence = refusal.get().evidence();
      error += "; to its last request the provider " + refusal.get().what();
    } else if (!work.modelHadASay() && work.traffic().refusal().isPresent()) {
      evidence = Records.GATEWAY_LOG;
      error += "; the gateway " + work.traffic().refusal().get();
    } else if (!exit.succeeded()) {
      error = "the agent " + exit.describe() + "; " + error;
    }
    return new Judgement(
        TrialResult.Status.FAIL,
        verdict == null ? 0 : verdict.score(),
        new TrialResult.Failure(TrialResult.Owner.AGENT, kind, evidence, false),
        error + refusals());
  }
}
