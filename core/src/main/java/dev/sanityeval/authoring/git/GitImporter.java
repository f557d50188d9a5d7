package dev.sanityeval.authoring.git;

import dev.sanityeval.agent.ModelClient;
import dev.sanityeval.authoring.draft.TaskDraft;
import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.environment.sandbox.SharedPaths;
import dev.sanityeval.eval.trial.TrialServices;
import dev.sanityeval.support.config.Settings;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.errors.FailureKind;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Problems;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.FileOps;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Carries out {@code task from-git}: walks a history from its newest commit, and keeps what is
 * sound.
 */
public final class GitImporter {
  /** Older commits are no likelier to work than these were, and each takes a test run. */
  private static final Map<FailureKind, Integer> MAX_IN_A_ROW =
      Map.of(
          FailureKind.SETUP_FAILED,
          3,
          FailureKind.RUNNER_MISSING,
          3,
          FailureKind.REFERENCE_FAILED,
          20);

  private static final int MAX_TIMEOUTS = 3;
  private static final int MAX_NAMED = 5;
  private static final int FEWEST_WORDS = 4;

  private final CommandContext context;
  private final GitOptions options;
  private final GitRepository repository;
  private final RepoTestConfig testConfig;
  private final FileRoles roles;
  private final TrialServices services;
  private final @Nullable PromptRewriter rewriter;
  private final List<EnvironmentException> failuresInARow = new ArrayList<>();

  private GitImporter(
      CommandContext context,
      GitRepository repository,
      RepoTestConfig testConfig,
      FileRoles roles,
      TrialServices services,
      @Nullable PromptRewriter rewriter) {
    this.context = context;
    this.options = testConfig.options();
    this.repository = repository;
    this.testConfig = testConfig;
    this.roles = roles;
    this.services = services;
    this.rewriter = rewriter;
  }

  /**
   * @param listener hears of each commit as it is decided
   * @return the commits that were looked at, of which at least one is a task
   * @throws InputException if none is
   * @throws EnvironmentException if that is for want of a toolchain, a sandbox or a working set-up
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
    GitRepository repository = GitRepository.open(context, options.repository());
    List<String> commits = repository.commits(options.range());
    if (commits.isEmpty()) {
      throw new InputException(
          "%s: has no commit in %s. Name a folder that git tracks, or another --range."
              .formatted(context.environment().show(options.repository()), options.range()));
    }
    Set<String> paths = repository.paths(commits.getFirst());
    CommandContext there = context.withTasksDir(options.output());
    RepoTestConfig testConfig =
        RepoTestConfig.of(options, there.toolchains(), paths, context.notices());
    ModelClient model =
        options.rewrite() == null ? null : model(options.rewrite(), context, settings);
    SharedPaths shares =
        SharedPaths.resolve(settings.sandbox(), context.environment(), context.notices());
    try (TrialServices services = TrialServices.open(there, settings, shares, false, List.of());
        PromptRewriter rewriter =
            model == null ? null : new PromptRewriter(model, context, settings)) {
      context
          .notices()
          .info(
              "Looking for up to %s in %s, with toolchain %s"
                  .formatted(
                      Wording.count(options.limit(), "task"),
                      Wording.count(commits.size(), "commit"),
                      testConfig.toolchain().name()));
      return new GitImporter(
              context, repository, testConfig, new FileRoles(options, paths), services, rewriter)
          .walk(commits, listener);
    }
  }

  private static ModelClient model(String name, CommandContext context, Settings settings) {
    try {
      return ModelClient.Name.of(name, null, null, null, false, settings)
          .reach(null, settings, context.environment());
    } catch (InputException e) {
      // Those messages are worded for eval's flags.
      throw new InputException(
          "--rewrite: "
              + String.join(" ", e.problems())
                  .replaceAll("--model: |[;,] or try .* --mock SCRIPT", ""));
    }
  }

  private List<CommitOutcome> walk(List<String> commits, Consumer<CommitOutcome> listener)
      throws IOException {
    List<CommitOutcome> outcomes = new ArrayList<>();
    int tasks = 0;
    for (String id : commits) {
      String progress =
          "[commit %d of %d, %s] "
              .formatted(outcomes.size() + 1, commits.size(), Wording.count(tasks, "task"));
      CommitOutcome outcome = consider(repository.commit(id), progress);
      outcomes.add(outcome);
      listener.accept(outcome);
      tasks += outcome.task() == null ? 0 : 1;
      if (tasks == options.limit()) {
        break;
      }
      if (isHopeless()) {
        context
            .notices()
            .warn(
                "stopped, since the tests of %d commits in a row did not work. To go on, add --range %s%s^"
                    .formatted(failuresInARow.size(), rangeStart(), id));
        break;
      }
    }
    if (tasks == 0) {
      throw nothingUsable(outcomes);
    }
    return outcomes;
  }

  private boolean isHopeless() {
    return failuresInARow.stream().filter(GitImporter::timedOut).count() >= MAX_TIMEOUTS
        || MAX_IN_A_ROW.entrySet().stream()
            .anyMatch(max ->
                failuresInARow.stream().filter(e -> e.kind() == max.getKey()).count()
                    >= max.getValue());
  }

  private RuntimeException nothingUsable(List<CommitOutcome> outcomes) {
    String summary =
        "%s: has no usable commit among the %d looked at. "
            .formatted(context.environment().show(options.repository()), outcomes.size());
    if (failuresInARow.isEmpty()) {
      return new InputException(
          summary
              + "One must change both source and tests, which fail before it and pass after."
              + " See the reasons above, and check --test, --test-files and --range.");
    }
    EnvironmentException newest = failuresInARow.getFirst();
    return new EnvironmentException(newest.kind(), summary + advice(newest), newest.log());
  }

  private static String advice(EnvironmentException failure) {
    if (failure.kind() == FailureKind.SETUP_FAILED) {
      return "The set-up fails, as shown above. Give a --setup that works.";
    }
    return timedOut(failure)
        ? "The tests run out of time. Raise --test-timeout, or run fewer of them."
        : "The tests do not pass in the sandbox, which has no network and none of your packages."
            + " Check --test, and fetch what they need with --setup.";
  }

  private static boolean timedOut(EnvironmentException failure) {
    return failure.log().strip().endsWith("timed_out=true");
  }

  private CommitOutcome consider(GitRepository.Commit commit, String progress) throws IOException {
    if (commit.parents().size() != 1) {
      return CommitOutcome.passedOver(
          commit, commit.parents().isEmpty() ? "it has no parent" : "it is a merge");
    }
    List<String> changes = repository.changes(commit.parents().getFirst(), commit.id());
    if (changes.stream().noneMatch(roles::isTest)) {
      return CommitOutcome.passedOver(commit, "it changes no test file");
    }
    if (changes.stream().noneMatch(roles::isSource)) {
      return CommitOutcome.passedOver(commit, "it changes no source file");
    }
    String language = testConfig.toolchain().name();
    String slug = name() + "-" + commit.shortId();
    if (Files.exists(options.output().resolve(language).resolve(slug).resolve("task.toml"))) {
      failuresInARow.clear();
      return CommitOutcome.kept(
          commit, language + "/" + slug, List.of("it was there already, and is left as it is"));
    }
    context.notices().info(progress + "Trying " + commit.shortId());
    try (TaskDraft draft = TaskDraft.in(options.output(), language, slug)) {
      return attempt(
          commit, new CommitTask(repository, commit, changes, testConfig, roles, slug), draft);
    } catch (InputException e) {
      return CommitOutcome.passedOver(commit, String.join(" ", e.problems()));
    }
  }

  /** The repository's, as far as a task's name can hold it. */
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

  private CommitOutcome attempt(GitRepository.Commit commit, CommitTask task, TaskDraft draft)
      throws IOException {
    TaskContent content = task.write(draft);
    Optional<String> fault;
    try {
      fault =
          CommitTaskValidator.fault(services, content, testConfig.toolchain(), options.repeat());
    } catch (EnvironmentException e) {
      if (!MAX_IN_A_ROW.containsKey(e.kind())) {
        throw e;
      }
      failuresInARow.add(e);
      context.notices().detail(e.log());
      return CommitOutcome.passedOver(commit, reason(e, task));
    }
    failuresInARow.clear();
    if (fault.isPresent()) {
      return CommitOutcome.passedOver(commit, fault.get());
    }
    List<String> notes = finishPrompt(content, draft);
    draft.keep();
    return CommitOutcome.kept(commit, draft.id(), notes);
  }

  private static String reason(EnvironmentException e, CommitTask task) {
    String reason =
        e.getMessage()
            .replaceFirst(
                "^The reference of \\S+ does not pass on this machine",
                "its tests do not pass after it")
            .replaceFirst("^The set-up of \\S+ .*`,", "its set-up")
            .replaceFirst("(\\. Check validation\\.command)?\\.$", "");
    if (timedOut(e)) {
      return reason + " (see --test-timeout)";
    }
    return task.settings().isEmpty() || e.kind() != FailureKind.REFERENCE_FAILED
        ? reason
        : "%s (its change to %s is left out)"
            .formatted(reason, Wording.list(task.settings(), MAX_NAMED));
  }

  /** Has it rewritten if that was asked for, and says what a person should look at. */
  private List<String> finishPrompt(TaskContent content, TaskDraft draft) throws IOException {
    PromptLint fairness = new PromptLint(content, testConfig.toolchain().sources());
    Optional<String> rewritten =
        rewriter == null
            ? Optional.empty()
            : rewriter.rewrite(content, testConfig.toolchain(), fairness);
    String prompt = rewritten.orElse(content.readme());
    draft.write("README.md", FileData.of(prompt));

    List<String> notes = new ArrayList<>();
    if (rewriter != null) {
      notes.add(
          rewritten.isPresent()
              ? "the prompt is model-written"
              : "the model's prompts were blank or quoted the fix, so the commit's message stays");
    }
    List<String> unstated = fairness.unstated(prompt);
    if (!unstated.isEmpty()) {
      notes.add(
          "the hidden tests may need names that the prompt lacks: "
              + Wording.list(unstated, MAX_NAMED));
    }
    if (!fairness.quoted(prompt).isEmpty()) {
      notes.add("the prompt quotes the fix");
    }
    if (Pattern.compile("\\S+").matcher(prompt.substring(1)).results().count() < FEWEST_WORDS) {
      notes.add("the prompt may be too short to work from");
    }
    return notes;
  }

  /** The {@code A..} of a range {@code A..B}; empty if it has no lower end. */
  private String rangeStart() {
    int dots = options.range().indexOf("..");
    return dots < 0 ? "" : options.range().substring(0, dots + 2);
  }
}
