package dev.sanityeval.eval.trial;

import static java.util.Objects.requireNonNull;

import dev.sanityeval.agent.Agent;
import dev.sanityeval.agent.AgentRequest;
import dev.sanityeval.agent.AgentResult;
import dev.sanityeval.agent.CaseOverrides;
import dev.sanityeval.agent.ResolvedAgent;
import dev.sanityeval.domain.run.RunConfig;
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
import dev.sanityeval.eval.plan.CaseSetup;
import dev.sanityeval.eval.plan.Plan;
import dev.sanityeval.eval.store.TrialFolder;
import dev.sanityeval.gateway.llm.MockModel;
import dev.sanityeval.gateway.policy.PolicyEnforcer;
import dev.sanityeval.gateway.server.Budget;
import dev.sanityeval.gateway.trace.TraceWriter;
import dev.sanityeval.grading.ErrorLines;
import dev.sanityeval.grading.PreparedTask;
import dev.sanityeval.grading.Verdict;
import dev.sanityeval.grading.cases.Case;
import dev.sanityeval.grading.cases.CaseAssessment;
import dev.sanityeval.grading.cases.CaseEvidence;
import dev.sanityeval.grading.cases.CaseFileCollector;
import dev.sanityeval.grading.cases.FailureDiagnosis;
import dev.sanityeval.grading.cases.JudgeCache;
import dev.sanityeval.grading.cases.WorkspaceSnapshot;
import dev.sanityeval.grading.cases.replay.MockSession;
import dev.sanityeval.grading.cases.replay.Recorder;
import dev.sanityeval.grading.cases.replay.ReplaySession;
import dev.sanityeval.grading.cases.replay.ScriptSession;
import dev.sanityeval.grading.cases.replay.Transcript;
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
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Grades a trial by its case's assertions. The mode decides only who answers the agent and who
 * judges.
 */
final class CaseLifecycle implements TrialLifecycle {
  private static final int RESPONSE_IN_RESULT = 2_000;

  private final Plan.Trial trial;
  private final CaseSetup setup;
  private final Case subject;
  private final PreparedTask prepared;
  private final Agent agent;
  private final TrialServices services;
  private final CommandContext context;
  private final TrialFolder folder;
  private final TrialState state;
  private final Redactor redactor;
  private final Transcript transcript;
  private String workspaceInside = Sandbox.WORKSPACE;
  private Optional<MockSession> mockSession = Optional.empty();
  private Optional<ModelJudge> judge = Optional.empty();

  CaseLifecycle(
      Plan.Trial trial,
      PreparedTask prepared,
      Agent agent,
      TrialServices services,
      CommandContext context,
      TrialFolder folder,
      TrialState state) {
    this.trial = trial;
    this.prepared = prepared;
    this.agent = agent;
    this.services = services;
    this.context = context;
    this.folder = folder;
    this.state = state;
    setup = trial.setup().orElseThrow();
    subject = setup.subject();
    redactor = trial.resolvedAgent().redactor();
    transcript = new Transcript(setup.recordTo().isPresent());
  }

  @Override
  public AgentRequest stage(
      Path workspace, Set<Path> ignored, PolicyEnforcer enforcer, Budget budget)
      throws IOException {
    RunConfig config = trial.run().config();
    subject.fixtures().writeTo(workspace);
    if (config.trial().noSandbox()) {
      workspaceInside = workspace.toString();
    }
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
                  setup.judge().get(),
                  services.runtime().gateway().get(),
                  budget,
                  subject.prompt()));
    }
    return new AgentRequest(
        prepared.content(),
        prepared.installed(),
        workspace,
        trial.timeout(),
        false,
        1,
        _ -> Optional.empty(),
        enforcer,
        config.trial().caps(),
        budget,
        Optional.of(
            new CaseOverrides(
                subject.prompt(), mockSession.map(MockModel.class::cast), transcript)));
  }

  @Override
  public Solution collect(WorkspaceReader workspace, Set<Path> ignored) throws IOException {
    return CaseFileCollector.collect(workspace, subject, setup.runConditions().mode(), ignored);
  }

  @Override
  public void grade(Solution solution) throws IOException {
    long began = System.nanoTime();
    AgentResult agentResult = requireNonNull(state.agentResult);
    String response = redactor.redact(transcript.response().orElse(""));
    folder.write("", FileTree.of(Map.of(CaseResult.RESPONSE_FILE, FileData.of(response))));
    if (solution.refusal().isPresent()) {
      folder.note(TrialFolder.TEST_LOG, "no assertion was checked: " + solution.refusal().get());
      return;
    }
    List<TraceLine> calls = TraceFile.read(folder.file(TraceWriter.FILE));
    warnOfStrangeTools(calls);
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
            transcript.latency(agentResult.elapsed()),
            transcript.turns(),
            usageReport == null || usageReport.requestsWithoutUsage() > 0
                ? null
                : usageReport.usage(),
            services.grader().commands(prepared),
            judgeCache);
    CaseAssessment assessment;
    try {
      assessment = CaseAssessment.of(subject, evidence, divergence, redactor);
    } finally {
      judge.ifPresent(asked -> state.judging = asked.usageReports());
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
    state.caseResult = result;
    conclude(result, assessment, Duration.ofNanos(System.nanoTime() - began));
    // What a provider or a cap cut short would not replay as it ran.
    if (setup.recordTo().isPresent()
        && state.verdict != null
        && transcript.response().isPresent()) {
      record(setup.recordTo().get(), calls, judgeCache.given());
    } else if (setup.recordTo().isPresent()) {
      context
          .notices()
          .warn(subject.id() + " was not recorded, for it has no final answer or no score");
    }
  }

  /** An assertion that a misspelt tool is never called would pass for ever. */
  private void warnOfStrangeTools(List<TraceLine> calls) {
    List<String> offered = transcript.offeredTools();
    List<String> own =
        Stream.concat(offered.stream(), calls.stream().map(TraceLine::tool)).toList();
    List<String> strange = subject.strangeTools(own, setup.runConditions().mode());
    if (!offered.isEmpty() && !strange.isEmpty()) {
      context
          .notices()
          .warn(
              "%s: %s names a tool that agent %s did not offer: %s. Use Bash, Read, Write, Fetch or Agent, or one of its own: %s."
                  .formatted(
                      subject.where(),
                      subject.id(),
                      trial.resolvedAgent().name(),
                      String.join(", ", strange),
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

  private void conclude(CaseResult result, CaseAssessment assessment, Duration elapsed)
      throws IOException {
    List<String> lines = result.describe(false);
    folder.writeIfAny(TrialFolder.TEST_LOG, String.join("\n", lines) + "\n");
    int firstFault =
        IntStream.range(0, lines.size())
            .filter(i -> !lines.get(i).matches("(passed|skipped| ).*"))
            .findFirst()
            .orElse(0);
    state.errorLines = new ErrorLines("", firstFault + 1, List.of());
    Optional<AssertionResult> undecided =
        result.with(AssertionResult.Status.UNSCORED).stream().findFirst();
    // After a departure the score is 0 whatever the rest would have been.
    if (undecided.isPresent() && result.divergence() == null) {
      state.undecided = undecided.get();
      return;
    }
    state.verdict =
        new Verdict(
            result.score(),
            false,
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
            agent.version(prepared.installed()).orElse(null),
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
