package dev.sanityeval.run;

import dev.sanityeval.agent.Agent;
import dev.sanityeval.agent.Work;
import dev.sanityeval.cases.AssertionResult;
import dev.sanityeval.cases.CaseResult;
import dev.sanityeval.gateway.Account;
import dev.sanityeval.gateway.Traffic;
import dev.sanityeval.grade.ErrorLines;
import dev.sanityeval.grade.Exam;
import dev.sanityeval.grade.Solution;
import dev.sanityeval.grade.Verdict;
import dev.sanityeval.grade.Violation;
import dev.sanityeval.model.Usage;
import dev.sanityeval.problem.EnvironmentException;
import dev.sanityeval.problem.Wording;
import dev.sanityeval.sandbox.Exit;
import dev.sanityeval.sandbox.Isolation;
import dev.sanityeval.sandbox.Machine;
import dev.sanityeval.task.Task;
import dev.sanityeval.trace.Redactor;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a trial's stages found, gathered as they run. */
final class Findings {
  private final Plan.Trial trial;
  private final long started = System.nanoTime();

  @Nullable Exam exam;
  @Nullable Work work;
  List<Violation> violations = List.of();
  @Nullable Solution solution;
  boolean solutionRedacted;
  @Nullable Verdict verdict;
  ErrorLines errorLines = new ErrorLines("", 1, List.of());
  @Nullable List<Integer> hiddenSourceLines;
  @Nullable EnvironmentException breakdown;
  @Nullable CaseResult caseResult;

  /** The container of a task that is graded by its reward. */
  Machine.@Nullable Terms machine;

  /** Whether the task was handed variables of the user's. */
  boolean variablesInside;

  /** An assertion that could not be decided. */
  @Nullable AssertionResult undecided;

  /** What a case's judge used. */
  List<Account> judging = List.of();

  /** Whether no trial of the run had been scored when this one began. */
  final boolean first;

  Findings(Plan.Trial trial, boolean first) {
    this.trial = trial;
    this.first = first;
  }

  boolean timedOut() {
    return work != null && work.exit().ending() == Exit.Ending.TIME_LIMIT;
  }

  TrialResult result(Agent agent, Isolation isolation) {
    Blame.Judgement judged = Blame.judge(trial, this);
    Traffic traffic = work == null ? Traffic.NONE : work.traffic();
    Task task = trial.task();
    Redactor redactor = trial.contestant().redactor();
    boolean scored =
        judged.status() != TrialResult.Status.UNSCORED
            && judged.status() != TrialResult.Status.SKIPPED;
    Account ledger =
        Stream.concat(Stream.ofNullable(traffic.account()), judging.stream())
            .reduce(Account::plus)
            .orElse(null);
    double weighted =
        judged.status() == TrialResult.Status.INTEGRITY_VIOLATION
            ? TrialResult.VIOLATION_SCORE
            : judged.score() * task.weight();
    List<Verdict.TestResult> tests =
        verdict == null
            ? List.of()
            : verdict.tests().stream()
                .map(test ->
                    new Verdict.TestResult(
                        redactor.redact(test.name()), test.hidden(), test.status()))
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
        work == null ? 0 : work.attempts(),
        seconds(Duration.ofNanos(System.nanoTime() - started)),
        work == null ? 0 : seconds(work.elapsed()),
        verdict == null ? 0 : seconds(verdict.exit().elapsed()),
        timedOut(),
        work == null ? null : work.exit().code(),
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
        traffic.behaviour(),
        isolation.on(machine).network().equals("gateway")
            ? traffic.hosts().redacted(redactor)
            : null,
        exam == null ? null : exam.kit().version(),
        agent.version(exam == null ? null : exam.kit()).orElse(null),
        isolation.in(exam == null ? null : exam.kit().image()).on(machine),
        agent.hasCredentialsInside() || variablesInside,
        trial.timeout().toSeconds(),
        exam == null ? null : exam.timeout().toSeconds(),
        caseResult != null ? caseResult : trial.setup().map(CaseSetup::unchecked).orElse(null));
  }

  private static double seconds(Duration duration) {
    return duration.toMillis() / 1000.0;
  }
}
