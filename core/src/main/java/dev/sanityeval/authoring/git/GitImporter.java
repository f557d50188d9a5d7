package dev.sanityeval.authoring.git;

import static dev.sanityeval.support.errors.FailureKind.REFERENCE_FAILED;
import static dev.sanityeval.support.errors.FailureKind.RUNNER_MISSING;
import static dev.sanityeval.support.errors.FailureKind.SETUP_FAILED;

import dev.sanityeval.agent.ModelClient;
import dev.sanityeval.authoring.draft.TaskDraft;
import dev.sanityeval.authoring.git.GitRepository.Commit;
import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.eval.trial.TrialServices;
import dev.sanityeval.support.config.Settings;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.errors.EnvironmentException.Detail;
import dev.sanityeval.support.errors.FailureKind;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Notices;
import dev.sanityeval.support.errors.Problems;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.FileOps;
import java.io.IOException;
import java.nio.file.Path;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Implements {@code task from-git}: tries each commit, newest first, and keeps the valid tasks. */
public final class GitImporter {
  /** Older commits are no likelier to work than these were, and each takes a test run. */
  private static final Map<FailureKind, Integer> MAX_IN_A_ROW =
      Map.of(SETUP_FAILED, 3, RUNNER_MISSING, 3, REFERENCE_FAILED, 20);

  private static final int MAX_TIMEOUTS = 3;
  private static final int MAX_NAMED = 5;

  private final Notices notices;
  private final GitOptions options;
  private final GitRepository repository;
  private final List<String> commits;
  private final RepoTestConfig config;
  private final FileRoles roles;

  /** Those of consecutive commits, up to the last one tried. */
  private final List<EnvironmentException> failures = new ArrayList<>();

  private GitImporter(CommandContext context, GitOptions options) throws IOException {
    this.options = options;
    notices = context.notices();
    repository = GitRepository.open(context, options.repository());
    commits = repository.commits(options.range());
    Set<String> paths = repository.paths(commits.getFirst());
    config = RepoTestConfig.of(options, context.toolchains(), paths, notices);
    roles = new FileRoles(options, paths);
  }

  /**
   * @param listener is called with the outcome of each commit
   * @return the commits that were looked at, of which at least one is a task
   * @throws InputException if none is
   * @throws EnvironmentException if the cause is the toolchain, the sandbox or the set-up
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
    GitImporter importer = new GitImporter(there, options);
    ModelClient model =
        options.rewrite() == null ? null : model(options.rewrite(), context, settings);
    try (TrialServices services = TrialServices.open(there, settings, false);
        PromptRewriter rewriter =
            model == null ? null : new PromptRewriter(model, context, settings)) {
      return importer.walk(services, rewriter, listener);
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

  private List<CommitOutcome> walk(
      TrialServices services, @Nullable PromptRewriter rewriter, Consumer<CommitOutcome> listener)
      throws IOException {
    String wanted = Wording.count(options.limit(), "task");
    notices.info(
        "Looking for up to %s in %s, with toolchain %s"
            .formatted(wanted, Wording.count(commits.size(), "commit"), config.toolchain().name()));
    List<CommitOutcome> outcomes = new ArrayList<>();
    int tasks = 0;
    for (String id : commits) {
      String progress =
          "[commit %d of %d, %s] "
              .formatted(outcomes.size() + 1, commits.size(), Wording.count(tasks, "task"));
      CommitOutcome outcome = importCommit(repository.commit(id), progress, services, rewriter);
      outcomes.add(outcome);
      listener.accept(outcome);
      tasks += outcome.task() == null ? 0 : 1;
      if (tasks == options.limit()) {
        break;
      }
      if (shouldStop()) {
        // Keep the A.. of a range A..B.
        String start = options.range().replaceFirst("^(.*?\\.\\.)?.*", "$1");
        notices.warn(
            "stopped, since the tests of %d commits in a row did not work. To go on, add --range %s%s^"
                .formatted(failures.size(), start, id));
        break;
      }
    }
    if (tasks == 0) {
      throw nothingUsable(outcomes.size());
    }
    return outcomes;
  }

  private boolean shouldStop() {
    List<FailureKind> kinds = failures.stream().map(EnvironmentException::kind).toList();
    return failures.stream().filter(GitImporter::timedOut).count() >= MAX_TIMEOUTS
        || MAX_IN_A_ROW.entrySet().stream()
            .anyMatch(max -> Collections.frequency(kinds, max.getKey()) >= max.getValue());
  }

  private RuntimeException nothingUsable(int count) {
    String summary =
        repository.shown + ": has no usable commit among the " + count + " looked at. ";
    if (failures.isEmpty()) {
      return new InputException(
          summary
              + "One must change both source and tests, which fail before it and pass after."
              + " See the reasons above, and check --test, --test-files and --range.");
    }
    EnvironmentException newest = failures.getFirst();
    String advice =
        "The tests do not pass in the sandbox, which has no network and none of your packages. Check --test, and fetch what they need with --setup.";
    if (newest.kind() == SETUP_FAILED) {
      advice = "The set-up fails, as shown above. Give a --setup that works.";
    } else if (timedOut(newest)) {
      advice = "The tests run out of time. Raise --test-timeout, or run fewer of them.";
    }
    return new EnvironmentException(newest.kind(), summary + advice, newest.log());
  }

  private static boolean timedOut(EnvironmentException failure) {
    Detail detail = failure.detail();
    return failure.kind() == REFERENCE_FAILED && detail != null && detail.timedOut();
  }

  private CommitOutcome importCommit(
      Commit commit, String progress, TrialServices services, @Nullable PromptRewriter rewriter)
      throws IOException {
    if (commit.parents().size() != 1) {
      return CommitOutcome.skipped(
          commit, commit.parents().isEmpty() ? "it has no parent" : "it is a merge");
    }
    List<String> changes = repository.changes(commit.parents().getFirst(), commit.id());
    if (changes.stream().noneMatch(roles::isTest)) {
      return CommitOutcome.skipped(commit, "it changes no test file");
    }
    if (changes.stream().noneMatch(roles::isSource)) {
      return CommitOutcome.skipped(commit, "it changes no source file");
    }
    String language = config.toolchain().name();
    String slug = name() + "-" + commit.shortId();
    String id = language + "/" + slug;
    if (TaskDraft.exists(options.output(), id)) {
      failures.clear();
      return CommitOutcome.kept(commit, id, List.of("it was there already, and is left as it is"));
    }
    notices.info(progress + "Trying " + commit.shortId());
    CommitTask task = new CommitTask(commit, changes, config, roles);
    try (TaskDraft draft = TaskDraft.in(options.output(), language, slug)) {
      TaskContent content = task.write(repository, slug, draft);
      Optional<String> problem = check(task, content, services);
      if (problem.isPresent()) {
        return CommitOutcome.skipped(commit, problem.get());
      }
      List<String> notes = finishPrompt(content, draft, rewriter);
      draft.keep();
      return CommitOutcome.kept(commit, id, notes);
    } catch (InputException e) {
      return CommitOutcome.skipped(commit, String.join(" ", e.problems()));
    }
  }

  /** The repository's name, reduced to what a slug can hold. */
  private String name() {
    String folder = options.repository().toString().replaceFirst("/?\\.git$", "");
    String name =
        Normalizer.normalize(FileOps.name(Path.of(folder)), Normalizer.Form.NFD)
            .toLowerCase(Locale.ROOT)
            .replaceAll("\\p{M}", "")
            .replaceAll("[^a-z0-9]+", "-")
            .replaceAll("(?<=^.{40}).*", "")
            .replaceAll("^-|-$", "");
    return name.isEmpty() ? "commit" : name;
  }

  private Optional<String> check(CommitTask task, TaskContent content, TrialServices services)
      throws IOException {
    try {
      Optional<String> problem = task.check(services, content);
      failures.clear();
      return problem;
    } catch (EnvironmentException e) {
      if (!MAX_IN_A_ROW.containsKey(e.kind())) {
        throw e;
      }
      failures.add(e);
      notices.detail(e.log());
      return Optional.of(reason(e, task));
    }
  }

  private static String reason(EnvironmentException e, CommitTask task) {
    Detail detail = e.detail();
    if (detail == null) {
      return e.getMessage().replaceFirst("\\.$", "");
    }
    if (e.kind() != REFERENCE_FAILED) {
      return (e.kind() == SETUP_FAILED ? "its set-up " : "") + detail.text();
    }
    String reason = "its tests do not pass after it: " + detail.text();
    if (detail.timedOut()) {
      return reason + " (see --test-timeout)";
    }
    return task.settings().isEmpty()
        ? reason
        : "%s (its change to %s is left out)"
            .formatted(reason, Wording.list(task.settings(), MAX_NAMED));
  }

  /** Rewrites the prompt if that was asked for, and returns notes on what to review. */
  private List<String> finishPrompt(
      TaskContent content, TaskDraft draft, @Nullable PromptRewriter rewriter) throws IOException {
    PromptLint lint = new PromptLint(content, config.toolchain().sources());
    List<String> notes = new ArrayList<>();
    String prompt = content.readme();
    if (rewriter != null) {
      Optional<String> rewritten = rewriter.rewrite(content, config.toolchain(), lint);
      prompt = rewritten.orElse(prompt);
      notes.add(
          rewritten.isPresent()
              ? "the prompt is model-written"
              : "the model's prompts were blank or quoted the fix, so the commit's message stays");
    }
    draft.write("README.md", FileData.of(prompt));
    notes.addAll(lint.warnings(prompt));
    return notes;
  }
}
