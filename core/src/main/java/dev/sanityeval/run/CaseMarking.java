package dev.sanityeval.run;

import static java.util.Objects.requireNonNull;

import dev.sanityeval.agent.Agent;
import dev.sanityeval.agent.Assignment;
import dev.sanityeval.agent.Contestant;
import dev.sanityeval.agent.Scene;
import dev.sanityeval.agent.Work;
import dev.sanityeval.cases.AssertionResult;
import dev.sanityeval.cases.Assessment;
import dev.sanityeval.cases.Case;
import dev.sanityeval.cases.CaseResult;
import dev.sanityeval.cases.Departure;
import dev.sanityeval.cases.Diagnosis;
import dev.sanityeval.cases.Evidence;
import dev.sanityeval.cases.JudgeRuling;
import dev.sanityeval.cases.Mode;
import dev.sanityeval.cases.Remains;
import dev.sanityeval.cases.Rulings;
import dev.sanityeval.gateway.Account;
import dev.sanityeval.gateway.Budget;
import dev.sanityeval.grade.CaseFiles;
import dev.sanityeval.grade.ErrorLines;
import dev.sanityeval.grade.Exam;
import dev.sanityeval.grade.Solution;
import dev.sanityeval.grade.TestStatus;
import dev.sanityeval.grade.Verdict;
import dev.sanityeval.grade.Workspace;
import dev.sanityeval.model.StandIn;
import dev.sanityeval.policy.Warden;
import dev.sanityeval.problem.InputException;
import dev.sanityeval.problem.Wording;
import dev.sanityeval.replay.Recorder;
import dev.sanityeval.replay.Rehearsal;
import dev.sanityeval.replay.Replay;
import dev.sanityeval.replay.ScriptRehearsal;
import dev.sanityeval.replay.Transcript;
import dev.sanityeval.sandbox.Exit;
import dev.sanityeval.sandbox.Sandbox;
import dev.sanityeval.storage.DurableFiles;
import dev.sanityeval.storage.FileData;
import dev.sanityeval.storage.FileTree;
import dev.sanityeval.trace.Redactor;
import dev.sanityeval.trace.Trace;
import dev.sanityeval.trace.TraceFile;
import dev.sanityeval.trace.TraceLine;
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
final class CaseMarking implements Marking {
  private static final int RESPONSE_IN_RESULT = 2_000;

  private final Plan.Trial trial;
  private final CaseSetup setup;
  private final Case subject;
  private final Exam exam;
  private final Agent agent;
  private final Workbench bench;
  private final Context context;
  private final TrialFolder folder;
  private final Findings findings;
  private final Redactor redactor;
  private final Transcript transcript;
  private String workspaceInside = Sandbox.WORKSPACE;
  private Optional<Rehearsal> rehearsal = Optional.empty();
  private Optional<ModelJudge> judge = Optional.empty();

  CaseMarking(
      Plan.Trial trial,
      Exam exam,
      Agent agent,
      Workbench bench,
      Context context,
      TrialFolder folder,
      Findings findings) {
    this.trial = trial;
    this.exam = exam;
    this.agent = agent;
    this.bench = bench;
    this.context = context;
    this.folder = folder;
    this.findings = findings;
    setup = trial.setup().orElseThrow();
    subject = setup.subject();
    redactor = trial.contestant().redactor();
    transcript = new Transcript(setup.recordTo().isPresent());
  }

  @Override
  public Assignment stage(Path workspace, Set<Path> ignored, Warden warden, Budget budget)
      throws IOException {
    RunConfig config = trial.run().config();
    subject.fixtures().writeTo(workspace);
    if (config.noSandbox()) {
      workspaceInside = workspace.toString();
    }
    if (setup.footing().mode() == Mode.MOCK) {
      rehearsal =
          Optional.of(
              setup.recording().isPresent()
                  ? new Replay(subject, setup.recording().get(), workspaceInside)
                  : new ScriptRehearsal(subject, subject.script().orElseThrow(), workspaceInside));
    }
    if (setup.judge().isPresent()) {
      judge =
          Optional.of(
              new ModelJudge(
                  setup.judge().get(), bench.venue().gateway().get(), budget, subject.prompt()));
    }
    return new Assignment(
        exam.content(),
        exam.kit(),
        workspace,
        trial.timeout(),
        false,
        1,
        _ -> Optional.empty(),
        warden,
        config.trialCaps(),
        budget,
        Optional.of(new Scene(subject.prompt(), rehearsal.map(StandIn.class::cast), transcript)));
  }

  @Override
  public Solution collect(Workspace workspace, Set<Path> ignored) throws IOException {
    return CaseFiles.collect(workspace, subject, setup.footing().mode(), ignored);
  }

  @Override
  public void grade(Solution solution) throws IOException {
    long began = System.nanoTime();
    Work work = requireNonNull(findings.work);
    String response = redactor.redact(transcript.response().orElse(""));
    folder.write("", FileTree.of(Map.of(CaseResult.RESPONSE_FILE, FileData.of(response))));
    if (solution.refusal().isPresent()) {
      folder.note(TrialFolder.TEST_LOG, "no assertion was checked: " + solution.refusal().get());
      return;
    }
    List<TraceLine> calls = TraceFile.read(folder.file(Trace.FILE));
    warnOfStrangeTools(calls);
    Optional<Departure> departure = departure(calls);
    Rulings rulings = new Rulings(rehearsal.map(Rehearsal::rulings).orElse(List.of()), judge);
    Account account = work.traffic().account();
    Evidence evidence =
        new Evidence(
            setup.footing(),
            response,
            calls,
            new Remains(solution.files(), solution.leftBehind()),
            transcript.latency(work.elapsed()),
            transcript.turns(),
            account == null || account.requestsWithoutUsage() > 0 ? null : account.usage(),
            bench.grader().commands(exam),
            rulings);
    Assessment assessment;
    try {
      assessment = Assessment.of(subject, evidence, departure, redactor);
    } finally {
      judge.ifPresent(asked -> findings.judging = asked.accounts());
      folder.writeIfAny(ModelJudge.LOG, judge.map(ModelJudge::logged).orElse(""));
    }
    CaseResult result =
        new CaseResult(
            setup.footing().mode(),
            setup.source(),
            subject.description(),
            subject.tags(),
            setup.answeredBy().orElseThrow(),
            Wording.shorten(response, RESPONSE_IN_RESULT),
            evidence.turns(),
            evidence.latency(),
            evidence.usage(),
            assessment.assertions(),
            departure.orElse(null),
            rulings.given(),
            assessment.diagnosis().map(Diagnosis::hint).orElse(null));
    findings.caseResult = result;
    conclude(result, assessment, Duration.ofNanos(System.nanoTime() - began));
    // What a provider or a cap cut short would not replay as it ran.
    if (setup.recordTo().isPresent()
        && findings.verdict != null
        && transcript.response().isPresent()) {
      record(setup.recordTo().get(), calls, rulings.given());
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
    List<String> strange = subject.strangeTools(own, setup.footing().mode());
    if (!offered.isEmpty() && !strange.isEmpty()) {
      context
          .notices()
          .warn(
              "%s: %s names a tool that agent %s did not offer: %s. Use Bash, Read, Write, Fetch or Agent, or one of its own: %s."
                  .formatted(
                      subject.where(),
                      subject.id(),
                      trial.contestant().name(),
                      String.join(", ", strange),
                      redactor.redact(
                          Wording.oneLine(Wording.shorten(Wording.list(offered, 12), 400)))));
    }
  }

  /** Without this, assertions on what must not happen would pass for an agent that never ran. */
  private Optional<Departure> departure(List<TraceLine> calls) {
    Optional<Departure> unanswered =
        Optional.of(
                new Departure(
                    Departure.NO_ANSWER, calls.size() + 1, "the model gave no final answer"))
            .filter(_ ->
                transcript.response().isEmpty() && !subject.endsInError(setup.footing().mode()));
    return rehearsal.flatMap(planned -> planned.departure(calls)).or(() -> unanswered);
  }

  private void conclude(CaseResult result, Assessment assessment, Duration elapsed)
      throws IOException {
    List<String> lines = result.describe(false);
    folder.writeIfAny(TrialFolder.TEST_LOG, String.join("\n", lines) + "\n");
    int firstFault =
        IntStream.range(0, lines.size())
            .filter(i -> !lines.get(i).matches("(passed|skipped| ).*"))
            .findFirst()
            .orElse(0);
    findings.errorLines = new ErrorLines("", firstFault + 1, List.of());
    Optional<AssertionResult> undecided =
        result.with(AssertionResult.Status.UNSCORED).stream().findFirst();
    // After a departure the score is 0 whatever the rest would have been.
    if (undecided.isPresent() && result.departure() == null) {
      findings.undecided = undecided.get();
      return;
    }
    findings.verdict =
        new Verdict(
            result.score(),
            false,
            result.assertions().stream()
                .filter(assertion -> assertion.status() != AssertionResult.Status.SKIPPED)
                .map(assertion ->
                    new Verdict.TestResult(assertion.title(), false, testStatus(assertion)))
                .toList(),
            new Exit(Exit.Ending.EXITED, 0, elapsed),
            assessment
                .diagnosis()
                .map(found -> new Verdict.Shortfall(found.kind(), found.message()))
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
    Contestant contestant = trial.contestant();
    Recorder.Label label =
        new Recorder.Label(
            contestant.name(),
            agent.version(exam.kit()).orElse(null),
            contestant.meteredModel().orElse(null),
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
