package dev.sanityeval.eval.trial;

import dev.sanityeval.agent.Agent;
import dev.sanityeval.agent.AgentResult;
import dev.sanityeval.domain.task.Task;
import dev.sanityeval.domain.trial.AssertionResult;
import dev.sanityeval.domain.trial.CaseResult;
import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.domain.trial.Isolation;
import dev.sanityeval.domain.trial.TestResult;
import dev.sanityeval.domain.trial.TrialResult;
import dev.sanityeval.domain.usage.Usage;
import dev.sanityeval.domain.usage.UsageReport;
import dev.sanityeval.environment.sandbox.MutableContainer;
import dev.sanityeval.eval.plan.CaseSetup;
import dev.sanityeval.eval.plan.Plan;
import dev.sanityeval.gateway.server.GatewayReport;
import dev.sanityeval.grading.ErrorLines;
import dev.sanityeval.grading.PreparedTask;
import dev.sanityeval.grading.Verdict;
import dev.sanityeval.grading.workspace.IntegrityViolation;
import dev.sanityeval.grading.workspace.Solution;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.Redactor;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a trial's stages found, gathered as they run. */
final class TrialState {
  private final Plan.Trial trial;
  private final long started = System.nanoTime();

  @Nullable PreparedTask prepared;
  @Nullable AgentResult agentResult;
  List<IntegrityViolation> violations = List.of();
  @Nullable Solution solution;
  boolean solutionRedacted;
  @Nullable Verdict verdict;
  ErrorLines errorLines = new ErrorLines("", 1, List.of());
  @Nullable List<Integer> hiddenSourceLines;
  @Nullable EnvironmentException breakdown;
  @Nullable CaseResult caseResult;

  /** The container of a task that is graded by its reward. */
  MutableContainer.@Nullable Config machine;

  /** Whether the task was handed variables of the user's. */
  boolean variablesInside;

  /** An assertion that could not be decided. */
  @Nullable AssertionResult undecided;

  /** What a case's judge used. */
  List<UsageReport> judging = List.of();

  /** Whether no trial of the run had been scored when this one began. */
  final boolean first;

  TrialState(Plan.Trial trial, boolean first) {
    this.trial = trial;
    this.first = first;
  }

  boolean timedOut() {
    return agentResult != null && agentResult.exit().reason() == ExitStatus.Reason.TIME_LIMIT;
  }

  TrialResult result(Agent agent, Isolation base) {
    Isolation limited = machine == null ? base : machine.applyTo(base);
    Isolation isolation = prepared == null ? limited : prepared.installed().addImageTo(limited);
    FailureClassifier.Classification judged = FailureClassifier.judge(trial, this);
    GatewayReport gatewayReport =
        agentResult == null ? GatewayReport.NONE : agentResult.gatewayReport();
    Task task = trial.task();
    Redactor redactor = trial.resolvedAgent().redactor();
    boolean scored =
        judged.status() != TrialResult.Status.UNSCORED
            && judged.status() != TrialResult.Status.SKIPPED;
    UsageReport ledger =
        Stream.concat(Stream.ofNullable(gatewayReport.usageReport()), judging.stream())
            .reduce(UsageReport::plus)
            .orElse(null);
    double weighted =
        judged.status() == TrialResult.Status.INTEGRITY_VIOLATION
            ? TrialResult.VIOLATION_SCORE
            : judged.score() * task.weight();
    List<TestResult> tests =
        verdict == null
            ? List.of()
            : verdict.tests().stream()
                .map(test ->
                    new TestResult(redactor.redact(test.name()), test.hidden(), test.status()))
                .toList();
    return new TrialResult(
        trial.id(),
        task.language(),
        task.tier(),
        task.difficulty(),
        judged.status(),
        scored && judged.failure() == null,
        scored ? judged.score() : null,
        task.weight(),
        scored ? weighted : null,
        agentResult == null ? 0 : agentResult.attempts(),
        seconds(Duration.ofNanos(System.nanoTime() - started)),
        agentResult == null ? 0 : seconds(agentResult.elapsed()),
        verdict == null ? 0 : seconds(verdict.exit().elapsed()),
        timedOut(),
        agentResult == null ? null : agentResult.exit().code(),
        verdict == null
            ? null
            : trial.setup().isPresent()
                ? "assertions"
                : task.reward() != null
                    ? TrialResult.BY_REWARD
                    : verdict.byReference() ? "reference" : "report",
        TrialResult.Count.of(tests, false),
        TrialResult.Count.of(tests, true),
        tests,
        solution == null
            ? List.of()
            : solution.leftBehind().stream().map(redactor::redact).toList(),
        solutionRedacted,
        judged.error() == null ? null : redactor.redact(Wording.oneLine(judged.error())),
        errorLines.quotes(),
        hiddenSourceLines,
        judged.failure(),
        ledger == null ? Usage.NONE : ledger.usage(),
        ledger == null ? null : ledger.redacted(redactor),
        gatewayReport.behaviour(),
        isolation.network() == Isolation.Network.GATEWAY
            ? gatewayReport.hosts().redacted(redactor)
            : null,
        prepared == null ? null : prepared.installed().version(),
        agent.version(prepared == null ? null : prepared.installed()).orElse(null),
        isolation,
        agent.hasCredentialsInside() || variablesInside,
        trial.timeout().toSeconds(),
        prepared == null ? null : prepared.timeout().toSeconds(),
        caseResult != null ? caseResult : trial.setup().map(CaseSetup::unchecked).orElse(null));
  }

  private static double seconds(Duration duration) {
    return duration.toMillis() / 1000.0;
  }
}
