package dev.sanityeval.grading.cases.run;

import static java.util.Objects.requireNonNull;

import dev.sanityeval.agent.AgentResult;
import dev.sanityeval.agent.CaseOverrides;
import dev.sanityeval.agent.ResolvedAgent;
import dev.sanityeval.agent.StagedTask;
import dev.sanityeval.domain.trace.TraceFile;
import dev.sanityeval.domain.trace.TraceLine;
import dev.sanityeval.domain.trial.AssertionResult;
import dev.sanityeval.domain.trial.CaseMode;
import dev.sanityeval.domain.trial.CaseResult;
import dev.sanityeval.domain.trial.Divergence;
import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.domain.trial.JudgeRuling;
import dev.sanityeval.domain.trial.TestResult;
import dev.sanityeval.domain.trial.TestStatus;
import dev.sanityeval.domain.usage.UsageReport;
import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.environment.sandbox.Sandbox;
import dev.sanityeval.environment.toolchain.InstalledToolchain;
import dev.sanityeval.environment.toolchain.TrialEnvironment;
import dev.sanityeval.gateway.llm.MockModel;
import dev.sanityeval.gateway.trace.TraceWriter;
import dev.sanityeval.grading.ErrorLines;
import dev.sanityeval.grading.Grade;
import dev.sanityeval.grading.GradingServices;
import dev.sanityeval.grading.GradingSession;
import dev.sanityeval.grading.HiddenTestLeakDetector;
import dev.sanityeval.grading.TrialContext;
import dev.sanityeval.grading.TrialFiles;
import dev.sanityeval.grading.Verdict;
import dev.sanityeval.grading.cases.Case;
import dev.sanityeval.grading.cases.CaseAssessment;
import dev.sanityeval.grading.cases.CaseEvidence;
import dev.sanityeval.grading.cases.FailureDiagnosis;
import dev.sanityeval.grading.cases.JudgeCache;
import dev.sanityeval.grading.cases.WorkspaceSnapshot;
import dev.sanityeval.grading.cases.replay.MockSession;
import dev.sanityeval.grading.cases.replay.Recorder;
import dev.sanityeval.grading.cases.replay.ReplaySession;
import dev.sanityeval.grading.cases.replay.ScriptSession;
import dev.sanityeval.grading.cases.replay.Transcript;
import dev.sanityeval.grading.workspace.Diffs;
import dev.sanityeval.grading.workspace.Solution;
import dev.sanityeval.grading.workspace.WorkspaceReader;
import dev.sanityeval.support.errors.FailureKind;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.DurableFiles;
import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.FileTree;
import dev.sanityeval.support.io.Redactor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** One trial of a case. */
final class CaseSession implements GradingSession {
  private static final int RESPONSE_IN_RESULT = 2_000;

  private final CaseSetup setup;
  private final Case subject;
  private final InstalledToolchain installed;
  private final GradingServices services;
  private final CommandContext context;
  private final TrialContext trial;
  private final TrialFiles folder;
  private final Redactor redactor;
  private final Transcript transcript;
  private final String workspaceInside;
  private Optional<MockSession> mockSession = Optional.empty();
  private Optional<ModelJudge> judge = Optional.empty();

  CaseSession(
      CaseSetup setup, InstalledToolchain installed, GradingServices services, TrialContext trial) {
    this.setup = setup;
    this.installed = installed;
    this.services = services;
    this.trial = trial;
    subject = setup.subject();
    context = services.context();
    folder = trial.files();
    redactor = trial.redactor();
    transcript = new Transcript(setup.recordTo().isPresent());
    workspaceInside =
        trial.config().trial().noSandbox() ? trial.workspace().toString() : Sandbox.WORKSPACE;
  }

  @Override
  public StagedTask stage() throws IOException {
    subject.fixtures().writeTo(trial.workspace());
    if (setup.runConditions().mode() == CaseMode.MOCK) {
      mockSession =
          Optional.of(
              setup.recording().isPresent()
                  ? new ReplaySession(subject, setup.recording().get(), workspaceInside)
                  : new ScriptSession(subject, subject.script().orElseThrow(), workspaceInside));
    }
    if (setup.judge().isPresent()) {
      judge =
          Optional.of(
              new ModelJudge(
                  setup.judge().get(), services.gateway().get(), trial.budget(), subject.prompt()));
    }
    return new StagedTask(
        installed,
        _ -> subject.prompt(),
        List.of(""),
        1,
        _ -> StagedTask.Reference.INSTANT,
        Optional.of(new CaseOverrides(mockSession.map(MockModel.class::cast), transcript)));
  }

  @Override
  public TrialEnvironment environment() {
    return installed;
  }

  @Override
  public Duration testTimeout() {
    return services.settings().testTimeout();
  }

  @Override
  public HiddenTestLeakDetector leakDetector() {
    return new HiddenTestLeakDetector(FileTree.EMPTY, subject::fixtures);
  }

  @Override
  public String diff(FileTree stored) {
    return Diffs.between(subject.fixtures(), stored);
  }

  @Override
  public Solution collect(WorkspaceReader workspace) throws IOException {
    return CaseFileCollector.collect(
        workspace, subject, setup.runConditions().mode(), trial.ignored());
  }

  @Override
  public Grade grade(Solution solution, AgentResult agentResult) throws IOException {
    long began = System.nanoTime();
    boolean untouched = solution.isOnly(subject.fixtures());
    String response = redactor.redact(transcript.response().orElse(""));
    folder.write("", FileTree.of(Map.of(CaseResult.RESPONSE_FILE, FileData.of(response))));
    if (solution.refusal().isPresent()) {
      folder.note(TrialFiles.TEST_LOG, "no assertion was checked: " + solution.refusal().get());
      return new Grade(new Grade.TooLarge(solution.refusal().get()), untouched, ErrorLines.NONE);
    }
    List<TraceLine> calls = TraceFile.read(folder.file(TraceWriter.FILE));
    warnOfUnknownTools(calls);
    Optional<Divergence> divergence = divergence(calls);
    JudgeCache judgeCache =
        new JudgeCache(mockSession.map(MockSession::rulings).orElse(List.of()), judge);
    UsageReport usageReport = agentResult.gatewayReport().usageReport();
    CaseEvidence evidence =
        new CaseEvidence(
            setup.runConditions(),
            response,
            calls,
            new WorkspaceSnapshot(solution.files(), solution.leftBehind()),
            transcript.latency(agentResult.attempts().elapsed()),
            transcript.turns(),
            usageReport == null || usageReport.requestsWithoutUsage() > 0
                ? null
                : usageReport.usage(),
            new AssertionCommandRunner(services, installed),
            judgeCache);
    CaseAssessment assessment;
    try {
      assessment = CaseAssessment.of(subject, evidence, divergence, redactor);
    } finally {

      folder.writeIfAny(ModelJudge.LOG, judge.map(ModelJudge::logged).orElse(""));
    }
    CaseResult result =
        new CaseResult(
            setup.runConditions().mode(),
            setup.source(),
            subject.description(),
            subject.tags(),
            setup.answeredBy().orElseThrow(),
            Wording.shorten(response, RESPONSE_IN_RESULT),
            evidence.turns(),
            evidence.latency(),
            evidence.usage(),
            assessment.assertions(),
            divergence.orElse(null),
            judgeCache.given(),
            assessment.diagnosis().map(FailureDiagnosis::hint).orElse(null));
    folder.writeIfAny(TrialFiles.TEST_LOG, String.join("\n", result.describe(false)) + "\n");
    int firstFailure = result.firstFailureLine();
    Grade.Outcome outcome =
        outcome(result, assessment, firstFailure, Duration.ofNanos(System.nanoTime() - began));
    // What a provider or a cap cut short would not replay as it ran.
    if (setup.recordTo().isPresent()
        && outcome instanceof Verdict
        && transcript.response().isPresent()) {
      record(setup.recordTo().get(), calls, judgeCache.given());
    } else if (setup.recordTo().isPresent()) {
      context
          .notices()
          .warn(subject.id() + " was not recorded, because it has no final answer or no score");
    }
    return new Grade(
        outcome,
        untouched,
        new ErrorLines(false, firstFailure, List.of()),
        result,
        judge.map(ModelJudge::usageReports).orElse(List.of()));
  }

  /** An assertion that a misspelt tool is never called would pass for ever. */
  private void warnOfUnknownTools(List<TraceLine> calls) {
    List<String> offered = transcript.offeredTools();
    List<String> own =
        Stream.concat(offered.stream(), calls.stream().map(TraceLine::tool)).toList();
    List<String> unknown = subject.unknownTools(own, setup.runConditions().mode());
    if (!offered.isEmpty() && !unknown.isEmpty()) {
      context
          .notices()
          .warn(
              "%s: %s names a tool that agent %s did not offer: %s. Use Bash, Read, Write, Fetch or Agent, or one of its own: %s."
                  .formatted(
                      subject.where(),
                      subject.id(),
                      trial.resolvedAgent().name(),
                      String.join(", ", unknown),
                      redactor.redact(
                          Wording.oneLine(Wording.shorten(Wording.list(offered, 12), 400)))));
    }
  }

  /** Without this, assertions on what must not happen would pass for an agent that never ran. */
  private Optional<Divergence> divergence(List<TraceLine> calls) {
    Optional<Divergence> unanswered =
        Optional.of(
                new Divergence(
                    FailureKind.NO_ANSWER, calls.size() + 1, "the model gave no final answer"))
            .filter(_ ->
                transcript.response().isEmpty()
                    && !subject.endsInError(setup.runConditions().mode()));
    return mockSession.flatMap(planned -> planned.divergence(calls)).or(() -> unanswered);
  }

  private Grade.Outcome outcome(
      CaseResult result, CaseAssessment assessment, int logLine, Duration elapsed) {
    List<AssertionResult> undecided = result.with(AssertionResult.Status.UNSCORED);
    // After a divergence the score is 0 whatever the rest would have been.
    if (!undecided.isEmpty() && result.divergence() == null) {
      return judge
          .flatMap(ModelJudge::failure)
          .map(why -> new Grade.Undecided(FailureKind.JUDGE_FAILED, ModelJudge.LOG, why))
          .orElse(
              new Grade.Undecided(
                  FailureKind.ASSERTION_UNDECIDED,
                  TrialFiles.TEST_LOG + ":" + logLine,
                  undecided.getFirst().actual()));
    }
    return new Verdict(
        result.score(),
        "assertions",
        result.assertions().stream()
            .filter(assertion -> assertion.status() != AssertionResult.Status.SKIPPED)
            .map(assertion -> new TestResult(assertion.title(), false, testStatus(assertion)))
            .toList(),
        new ExitStatus(ExitStatus.Reason.EXITED, 0, elapsed),
        assessment
            .diagnosis()
            .map(found -> new Verdict.FailureReason(found.kind(), found.message()))
            .orElse(null));
  }

  private static TestStatus testStatus(AssertionResult assertion) {
    return switch (assertion.status()) {
      case PASSED -> TestStatus.PASSED;
      case FAILED -> TestStatus.FAILED;
      case SKIPPED, UNSCORED -> TestStatus.MISSING;
    };
  }

  private void record(Path file, List<TraceLine> calls, List<JudgeRuling> rulings)
      throws IOException {
    ResolvedAgent resolvedAgent = trial.resolvedAgent();
    Recorder.Label label =
        new Recorder.Label(
            resolvedAgent.name(),
            trial.agent().version(installed.imageKey()).orElse(null),
            resolvedAgent.meteredModel().orElse(null),
            context.now());
    try {
      String text =
          new Recorder(redactor, workspaceInside).write(subject, label, transcript, calls, rulings);
      Files.createDirectories(requireNonNull(file.getParent()));
      DurableFiles.write(file, text);
      context.notices().info("Recorded " + context.environment().show(file));
    } catch (InputException e) {
      context.notices().warn(subject.id() + " was not recorded: " + e.problems().getFirst());
    }
  }
}
