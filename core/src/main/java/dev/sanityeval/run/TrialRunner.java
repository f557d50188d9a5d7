package dev.sanityeval.run;

import dev.sanityeval.agent.Agent;
import dev.sanityeval.agent.Skills;
import dev.sanityeval.agent.Work;
import dev.sanityeval.gateway.Budget;
import dev.sanityeval.grade.Diffs;
import dev.sanityeval.grade.Exam;
import dev.sanityeval.grade.HiddenSource;
import dev.sanityeval.grade.Solution;
import dev.sanityeval.grade.Workspace;
import dev.sanityeval.policy.Approvals;
import dev.sanityeval.policy.Warden;
import dev.sanityeval.problem.EnvironmentException;
import dev.sanityeval.problem.Problems;
import dev.sanityeval.sandbox.Isolation;
import dev.sanityeval.storage.FileTree;
import dev.sanityeval.storage.Json;
import dev.sanityeval.storage.Scratch;
import dev.sanityeval.task.TaskContent;
import dev.sanityeval.trace.Records;
import dev.sanityeval.trace.Trace;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The stages of one trial: stage, agent, collect, grade. */
final class TrialRunner {
  private static final String DIFF = "solution.diff";
  private static final long LEAST_FREE_BYTES = 1 << 20;

  private final Context context;
  private final Workbench bench;

  private final RunListener listener;
  private final Approvals approvals;
  private final Map<String, EnvironmentException> unprepared = new ConcurrentHashMap<>();

  TrialRunner(Context context, Workbench bench, RunListener listener) {
    this.context = context;
    this.bench = bench;
    this.listener = listener;
    approvals = new Approvals(listener::ask);
  }

  /**
   * Installs and proves the trial's task. If that fails, the trial will be unscored, at no cost.
   */
  void prepare(Plan.Trial trial, Sameness sameness) throws IOException {
    listener.began(trial, RunListener.Stage.PREPARING);
    try {
      if (trial.planned().skipped() == null) {
        Exam exam = exam(trial);
        sameness.check(bench.isolation(Isolation.Network.NONE).in(exam.kit().image()));
        if (trial.task().reward() != null) {
          var _ = bench.rewardGrader(exam);
        } else if (trial.setup().isEmpty()) {
          var _ = bench.grader().baseline(exam);
        }
      }
    } catch (EnvironmentException e) {
      unprepared.put(trial.id(), e);
    }
    listener.prepared(trial);
  }

  /**
   * @throws IOException if the results cannot be kept; the trial then has not happened
   */
  JournalEntry run(Plan.Trial trial, Agent agent, TrialFolder folder, Brake brake)
      throws IOException {
    Findings findings = new Findings(trial, brake.isUnproven());
    if (trial.planned().skipped() != null) {
      findings.hiddenSourceLines = List.of();
      return entry(
          findings.result(agent, bench.isolation(agent.network())), FileTree.EMPTY, folder);
    }
    FileTree stored = FileTree.EMPTY;
    try {
      EnvironmentException earlier = unprepared.get(trial.id());
      if (earlier != null) {
        throw earlier;
      }
      Exam exam = exam(trial);
      findings.exam = exam;
      try (Marking marking =
          trial.setup().isPresent()
              ? new CaseMarking(trial, exam, agent, bench, context, folder, findings)
              : trial.task().reward() != null
                  ? new RewardMarking(trial, exam, bench.rewardGrader(exam), folder, findings)
                  : new TaskMarking(trial, exam, bench.grader(), context, folder, findings)) {
        Solution solution = work(trial, agent, marking, brake.budget(), folder, findings);
        stored = folder.write("solution", solution.files());
        folder.writeIfAny(DIFF, Diffs.of(exam.content(), stored));
        findings.solutionRedacted = !stored.hash().equals(solution.files().hash());
        listener.began(trial, RunListener.Stage.GRADING);
        marking.grade(solution);
      }
    } catch (EnvironmentException e) {
      findings.breakdown = e;
      folder.note(TrialFolder.TEST_LOG, (e.getMessage() + "\n" + e.log()).strip());
      folder.note(Records.AGENT_LOG, "the trial is unscored; see " + TrialFolder.TEST_LOG);
    }
    if (findings.exam != null) {
      findings.hiddenSourceLines = hiddenSourceLines(trial, findings.exam, folder).orElse(null);
    }
    TrialResult result = findings.result(agent, bench.isolation(agent.network()));
    // By now the agent's own files are gone, so a disk that is still full was not its doing.
    if (!result.passed() && bench.scratch().root().toFile().getUsableSpace() < LEAST_FREE_BYTES) {
      throw new FileSystemException(
          bench.scratch().root().toString(), null, "No space left on device");
    }
    return entry(result, stored, folder);
  }

  private JournalEntry entry(TrialResult result, FileTree stored, TrialFolder folder)
      throws IOException {
    return new JournalEntry(
        Json.FORMAT_VERSION, context.now().toString(), result, stored.hash(), folder.seal());
  }

  /** Empty if an agent that could read the hidden tests has repeated any of them. */
  private static Optional<List<Integer>> hiddenSourceLines(
      Plan.Trial trial, Exam exam, TrialFolder folder) throws IOException {
    HiddenSource hidden = new HiddenSource(exam.content());
    RunConfig config = trial.run().config();
    for (String name :
        config.legacy() || config.noSandbox()
            ? List.of(Records.AGENT_LOG, Trace.FILE, DIFF)
            : List.<String>of()) {
      if (Files.exists(folder.file(name))
          && !hidden.quotedIn(folder.file(name)).equals(Optional.of(List.of()))) {
        return Optional.empty();
      }
    }
    return hidden.quotedIn(folder.file(TrialFolder.TEST_LOG));
  }

  private Exam exam(Plan.Trial trial) throws IOException {
    if (trial.setup().isPresent()) {
      return bench.exam(trial.setup().get().subject().asTask(), trial.toolchain());
    }
    Optional<TaskContent> content =
        new Problems()
            .attempt(() -> TaskContent.load(trial.task()))
            .filter(loaded -> loaded.hash().equals(trial.planned().hash()));
    if (content.isEmpty()) {
      throw new EnvironmentException(
          "task_changed",
          "The files of " + trial.id() + " changed during the run. Put them back, and resume.");
    }
    return bench.exam(content.get(), trial.toolchain());
  }

  private Solution work(
      Plan.Trial trial,
      Agent agent,
      Marking marking,
      Budget budget,
      TrialFolder folder,
      Findings findings)
      throws IOException {
    listener.began(trial, RunListener.Stage.AGENT);

    RunConfig config = trial.run().config();

    Warden warden = trial.permissions().warden(trial.id(), config.agent(), approvals);
    try (Closeable _ = warden::dismiss;
        Scratch.Folder staged = bench.scratch().folder("workspace")) {

      Set<Path> ignored =
          config.allowances().useSkills()
              ? Set.of(staged.path().resolve(Path.of(Skills.FOLDER).getName(0)))
              : Set.of();
      Work work =
          marking.work(agent, marking.stage(staged.path(), ignored, warden, budget), folder);
      findings.work = work;
      if (agent.hasCredentialsInside()) {
        folder.redactAgain(Records.AGENT_LOG);
      }
      if (!work.exit().succeeded()) {
        folder.note(Records.AGENT_LOG, "agent " + work.exit().describe());
      }

      Workspace workspace = Workspace.leftByAgent(staged.path());
      Solution solution = marking.collect(workspace, ignored);
      findings.solution = solution;
      if (config.keepWorkspaces()) {
        folder.keep(workspace);
      }
      return solution;
    }
  }
}
