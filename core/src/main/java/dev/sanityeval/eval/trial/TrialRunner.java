package dev.sanityeval.eval.trial;

import dev.sanityeval.agent.Agent;
import dev.sanityeval.agent.AgentResult;
import dev.sanityeval.agent.Skills;
import dev.sanityeval.domain.run.RunConfig;
import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.domain.trial.Isolation;
import dev.sanityeval.domain.trial.JournalEntry;
import dev.sanityeval.domain.trial.TrialResult;
import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.eval.plan.Plan;
import dev.sanityeval.eval.store.TrialFolder;
import dev.sanityeval.gateway.policy.Approvals;
import dev.sanityeval.gateway.policy.PolicyEnforcer;
import dev.sanityeval.gateway.server.Budget;
import dev.sanityeval.gateway.trace.TraceWriter;
import dev.sanityeval.gateway.trace.TrialLogs;
import dev.sanityeval.grading.PreparedTask;
import dev.sanityeval.grading.tests.HiddenTestLeakDetector;
import dev.sanityeval.grading.workspace.Diffs;
import dev.sanityeval.grading.workspace.Solution;
import dev.sanityeval.grading.workspace.WorkspaceReader;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.errors.FailureKind;
import dev.sanityeval.support.errors.Problems;
import dev.sanityeval.support.io.FileTree;
import dev.sanityeval.support.io.Json;
import dev.sanityeval.support.io.TempFolders;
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
public final class TrialRunner {
  private static final String DIFF = "solution.diff";
  private static final long MIN_FREE_BYTES = 1 << 20;

  private final CommandContext context;
  private final TrialServices services;

  private final RunListener listener;
  private final Approvals approvals;
  private final Map<String, EnvironmentException> unprepared = new ConcurrentHashMap<>();

  public TrialRunner(CommandContext context, TrialServices services, RunListener listener) {
    this.context = context;
    this.services = services;
    this.listener = listener;
    approvals = new Approvals(listener::ask);
  }

  /**
   * Installs and proves the trial's task. If that fails, the trial will be unscored, at no cost.
   */
  public void prepare(Plan.Trial trial, ResumeGuard resumeGuard) throws IOException {
    listener.began(trial, RunListener.Stage.PREPARING);
    try {
      if (trial.planned().skipped() == null) {
        PreparedTask prepared = prepared(trial);
        resumeGuard.check(
            prepared.installed().addImageTo(services.isolation(Isolation.Network.NONE)));
        if (trial.task().reward() != null) {
          var _ = services.rewardGrader(prepared);
        } else if (trial.setup().isEmpty()) {
          var _ = services.grader().baseline(prepared);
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
  public JournalEntry run(Plan.Trial trial, Agent agent, TrialFolder folder, CircuitBreaker breaker)
      throws IOException {
    TrialState state = new TrialState(trial, breaker.isUnproven());
    if (trial.planned().skipped() != null) {
      state.hiddenSourceLines = List.of();
      return entry(
          state.result(agent, services.isolation(agent.network())), FileTree.EMPTY, folder);
    }
    FileTree stored = FileTree.EMPTY;
    try {
      EnvironmentException earlier = unprepared.get(trial.id());
      if (earlier != null) {
        throw earlier;
      }
      PreparedTask prepared = prepared(trial);
      state.prepared = prepared;
      try (TrialLifecycle lifecycle =
          trial.setup().isPresent()
              ? new CaseLifecycle(trial, prepared, agent, services, context, folder, state)
              : trial.task().reward() != null
                  ? new RewardLifecycle(
                      trial, prepared, services.rewardGrader(prepared), folder, state)
                  : new TestsLifecycle(
                      trial, prepared, services.grader(), context, folder, state)) {
        Solution solution = work(trial, agent, lifecycle, breaker.budget(), folder, state);
        stored = folder.write("solution", solution.files());
        folder.writeIfAny(DIFF, Diffs.of(prepared.content(), stored));
        state.solutionRedacted = !stored.hash().equals(solution.files().hash());
        listener.began(trial, RunListener.Stage.GRADING);
        lifecycle.grade(solution);
      }
    } catch (EnvironmentException e) {
      state.breakdown = e;
      folder.note(TrialFolder.TEST_LOG, (e.getMessage() + "\n" + e.log()).strip());
      folder.note(TrialLogs.AGENT_LOG, "the trial is unscored; see " + TrialFolder.TEST_LOG);
    }
    if (state.prepared != null) {
      state.hiddenSourceLines = hiddenSourceLines(trial, state.prepared, folder).orElse(null);
    }
    TrialResult result = state.result(agent, services.isolation(agent.network()));
    // By now the agent's own files are gone, so a disk that is still full was not its doing.
    if (!result.passed() && services.scratch().root().toFile().getUsableSpace() < MIN_FREE_BYTES) {
      throw new FileSystemException(
          services.scratch().root().toString(), null, "No space left on device");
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
      Plan.Trial trial, PreparedTask prepared, TrialFolder folder) throws IOException {
    HiddenTestLeakDetector hidden = new HiddenTestLeakDetector(prepared.content());
    RunConfig config = trial.run().config();
    for (String name :
        config.trial().legacy() || config.trial().noSandbox()
            ? List.of(TrialLogs.AGENT_LOG, TraceWriter.FILE, DIFF)
            : List.<String>of()) {
      if (Files.exists(folder.file(name))
          && !hidden.quotedIn(folder.file(name)).equals(Optional.of(List.of()))) {
        return Optional.empty();
      }
    }
    return hidden.quotedIn(folder.file(TrialFolder.TEST_LOG));
  }

  private PreparedTask prepared(Plan.Trial trial) throws IOException {
    if (trial.setup().isPresent()) {
      return services.prepared(trial.setup().get().subject().asTask(), trial.toolchain());
    }
    Optional<TaskContent> content =
        new Problems()
            .attempt(() -> TaskContent.load(trial.task()))
            .filter(loaded -> loaded.hash().equals(trial.planned().hash()));
    if (content.isEmpty()) {
      throw new EnvironmentException(
          FailureKind.TASK_CHANGED,
          "The files of " + trial.id() + " changed during the run. Put them back, and resume.");
    }
    return services.prepared(content.get(), trial.toolchain());
  }

  private Solution work(
      Plan.Trial trial,
      Agent agent,
      TrialLifecycle lifecycle,
      Budget budget,
      TrialFolder folder,
      TrialState state)
      throws IOException {
    listener.began(trial, RunListener.Stage.AGENT);

    RunConfig config = trial.run().config();

    PolicyEnforcer enforcer = trial.permissions().enforcer(trial.id(), config.agent(), approvals);
    try (Closeable _ = enforcer::dismiss;
        TempFolders.Folder staged = services.scratch().folder("workspace")) {

      Set<Path> ignored =
          config.capabilities().useSkills()
              ? Set.of(staged.path().resolve(Path.of(Skills.FOLDER).getName(0)))
              : Set.of();
      AgentResult agentResult =
          lifecycle.agentResult(
              agent, lifecycle.stage(staged.path(), ignored, enforcer, budget), folder);
      state.agentResult = agentResult;
      if (agent.hasCredentialsInside()) {
        folder.redactAgain(TrialLogs.AGENT_LOG);
      }
      if (!agentResult.exit().succeeded()) {
        folder.note(TrialLogs.AGENT_LOG, "agent " + agentResult.exit().describe());
      }

      WorkspaceReader workspace = WorkspaceReader.leftByAgent(staged.path());
      Solution solution = lifecycle.collect(workspace, ignored);
      state.solution = solution;
      if (config.trial().keepWorkspaces()) {
        folder.keep(workspace);
      }
      return solution;
    }
  }
}
