package dev.sanityeval.authoring.git;

import dev.sanityeval.agent.ModelClient;
import dev.sanityeval.authoring.project.ProjectSetup;
import dev.sanityeval.authoring.prompt.PromptRewriter;
import dev.sanityeval.domain.task.SharedFiles;
import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.eval.trial.TrialServices;
import dev.sanityeval.support.config.Settings;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.errors.FailureKind;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Notices;
import dev.sanityeval.support.errors.Problems;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.TempFolders;
import dev.sanityeval.support.process.Futures;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Consumer;

/** Implements {@code task from-git}: tries each change, newest first, and keeps the sound tasks. */
public final class GitImporter {
  /** Older commits are no likelier to work than these were, and each takes a test run. */
  private static final Map<SkipReason, Integer> MAX_IN_A_ROW =
      Map.of(SkipReason.SETUP_FAILED, 3, SkipReason.TIMED_OUT, 3, SkipReason.TESTS_FAIL, 20);

  /** The end of the work on one change, with what a failing command printed. */
  private record Finished(CommitOutcome outcome, String log) {}

  private final SourceRepository source;
  private final GitOptions options;
  private final Notices notices;
  private final Consumer<CommitOutcome> listener;
  private final List<CommitOutcome> outcomes = new ArrayList<>();

  /** Those of consecutive changes, up to the last one that was run. */
  private final List<Finished> failures = new ArrayList<>();

  private int tasks;

  private GitImporter(SourceRepository source, Notices notices, Consumer<CommitOutcome> listener) {
    this.source = source;
    this.notices = notices;
    this.listener = listener;
    options = source.options;
  }

  /**
   * @param listener is called with the outcome of each change, newest first
   * @return the changes that were looked at, of which at least one is a task
   * @throws InputException if none is
   * @throws EnvironmentException if the cause is the runtime, the sandbox or the set-up
   */
  public static List<CommitOutcome> run(
      CommandContext context,
      GitOptions options,
      Problems problems,
      Consumer<CommitOutcome> listener)
      throws IOException {
    options.check(problems);
    Settings settings = context.settings(problems);
    problems.throwIfAny();
    CommandContext there = context.withTasksDir(options.output());
    try (TempFolders scratch = TempFolders.in(context.environment().tempFolder())) {
      var source =
          new SourceRepository(there, options, context.conda(context.cache(settings)), scratch);
      ModelClient model =
          options.rewrite() == null ? null : model(options.rewrite(), context, settings);
      try (TrialServices services =
              TrialServices.openForRepository(there, settings, options.repository());
          PromptRewriter rewriter =
              model == null ? null : new PromptRewriter(model, context, settings)) {
        var packer = new HistoryPacker(source.repository, source.mainLine.getFirst(), scratch);
        var tools =
            new MiningTools(
                source,
                services.grading(),
                there.toolchains(),
                packer,
                new SharedFiles(options.output()));
        NewestCommitCheck.Result newest = new NewestCommitCheck(tools).run();
        return new GitImporter(source, context.notices(), listener)
            .walk(newest.setup(), new TaskMiner(tools, newest, rewriter));
      }
    }
  }

  private static ModelClient model(String name, CommandContext context, Settings settings) {
    Problems problems = new Problems();
    Optional<ModelClient> model =
        problems.attempt(() ->
            ModelClient.Name.of(
                    name, null, null, null, ModelClient.Name.Script.IMPOSSIBLE, settings)
                .reach(null, settings, context.environment()));
    return model.orElseThrow(() ->
        new InputException("--rewrite", String.join(" ", problems.all(Map.of("--model", "")))));
  }

  /**
   * No more changes are under way than tasks are wanted, so any {@code --parallel} gives the same
   * tasks.
   */
  private List<CommitOutcome> walk(ProjectSetup setup, TaskMiner miner) throws IOException {
    notices.info("Looking for up to " + Wording.count(options.limit(), "task"));
    FileRoles roles = options.rolesIn(source.newest.files(), setup);
    ChangeWalker walker = source.walk();
    Deque<Future<Finished>> underWay = new ArrayDeque<>();
    try (ExecutorService pool = Executors.newFixedThreadPool(options.parallel())) {
      while (true) {
        while (!underWay.isEmpty() && (underWay.getFirst().isDone() || !hasRoomBeside(underWay))) {
          record(Futures.await(underWay.removeFirst()));
        }
        Optional<Change> next =
            tasks == options.limit() || shouldStop() ? Optional.empty() : walker.next();
        if (next.isEmpty()) {
          break;
        }
        try {
          source.requireCandidate(next.get(), setup, roles);
          underWay.add(pool.submit(() -> mine(next.get(), miner)));
        } catch (Skip skip) {
          underWay.add(
              CompletableFuture.completedFuture(
                  new Finished(CommitOutcome.skipped(next.get(), skip), "")));
        }
      }
      for (Future<Finished> rest : underWay) {
        record(Futures.await(rest));
      }
    }
    if (tasks < options.limit() && shouldStop()) {
      // Keep the A.. of a range A..B.
      String start = options.range().replaceFirst("^(.*?\\.\\.)?.*", "$1");
      notices.warn(
          "stopped, since the tests of %d changes in a row did not work. To go on, add --range %s%s^"
              .formatted(failures.size(), start, outcomes.getLast().commit()));
    }
    if (tasks == 0) {
      throw nothingUsable();
    }
    return outcomes;
  }

  private boolean hasRoomBeside(Deque<Future<Finished>> underWay) {
    long running = underWay.stream().filter(one -> !one.isDone()).count();
    long mayBeTasks =
        underWay.stream()
            .filter(one ->
                one.state() != Future.State.SUCCESS || one.resultNow().outcome().task() != null)
            .count();
    return running < options.parallel() && tasks + mayBeTasks < options.limit();
  }

  private static Finished mine(Change change, TaskMiner miner) throws IOException {
    try {
      return new Finished(miner.mine(change), "");
    } catch (Skip skip) {
      return new Finished(CommitOutcome.skipped(change, skip), skip.log);
    }
  }

  private void record(Finished finished) {
    CommitOutcome outcome = finished.outcome();
    if (!finished.log().isEmpty()) {
      notices.detail(finished.log());
    }
    outcomes.add(outcome);
    listener.accept(outcome);
    SkipReason kind = outcome.kind();
    if (kind == null || kind == SkipReason.TESTS_PASS_BEFORE) {
      tasks += kind == null ? 1 : 0;
      failures.clear();
    } else if (kind.isFailure()) {
      failures.add(finished);
    }
  }

  private boolean shouldStop() {
    return MAX_IN_A_ROW.entrySet().stream()
        .anyMatch(max ->
            failures.stream().filter(one -> one.outcome().kind() == max.getKey()).count()
                >= max.getValue());
  }

  private RuntimeException nothingUsable() {
    String summary =
        "%s: has no usable commit among the %d looked at:\n%s\n"
            .formatted(
                source.shown(), outcomes.size(), String.join("\n", CommitOutcome.tally(outcomes)));
    if (failures.isEmpty()) {
      return new InputException(
          summary
              + "One must change both source and tests, which fail before it and pass after."
              + " See the reasons above, and check --test, --test-files and --range.");
    }
    Finished first = failures.getFirst();
    if (first.outcome().kind() == SkipReason.SETUP_FAILED) {
      String advice = FailureCauses.ofSetup(first.log()).orElse("Give a --setup that works.");
      return new EnvironmentException(
          FailureKind.SETUP_FAILED,
          summary + "The set-up fails, as shown above. " + advice,
          first.log());
    }
    String advice =
        first.outcome().kind() == SkipReason.TIMED_OUT
            ? "The tests run out of time. Raise --test-timeout, or run fewer of them."
            : "The tests do not pass in the sandbox. "
                + FailureCauses.ofTests(first.log(), options.project().services())
                    .orElse("Check --test, and fetch what they need with --setup.");
    return new EnvironmentException(FailureKind.REFERENCE_FAILED, summary + advice, first.log());
  }
}
