package dev.sanityeval.authoring.practice;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.sanityeval.domain.task.Task;
import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.domain.trial.Isolation;
import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.environment.sandbox.SharedPaths;
import dev.sanityeval.environment.toolchain.SourceRules;
import dev.sanityeval.environment.toolchain.Toolchain;
import dev.sanityeval.environment.toolchain.Toolchains;
import dev.sanityeval.eval.trial.TrialServices;
import dev.sanityeval.grading.ErrorLines;
import dev.sanityeval.grading.Verdict;
import dev.sanityeval.grading.tests.GradingSandbox;
import dev.sanityeval.grading.tests.PreparedTask;
import dev.sanityeval.grading.tests.TestScope;
import dev.sanityeval.grading.tests.TestSuite;
import dev.sanityeval.grading.workspace.IntegrityViolation;
import dev.sanityeval.grading.workspace.Solution;
import dev.sanityeval.grading.workspace.WorkspaceReader;
import dev.sanityeval.support.config.Settings;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Problems;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.CappedLog;
import dev.sanityeval.support.io.DurableFiles;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Carries out {@code run}: the public tests on a person's workspace, graded as in a trial. */
public final class PracticeSession {
  /**
   * The flags of {@code run}.
   *
   * @param sessionDir null for the configured one
   */
  public record Options(
      String task,
      Path workspace,
      boolean watch,
      @Nullable Integer maxAttempts,
      @Nullable Integer timeoutSeconds,
      @Nullable Path sessionDir,
      boolean noSandbox) {}

  /** Hears of each attempt once it is saved. */
  public interface Listener {
    void finished(SessionResult.Attempt attempt, Path log);
  }

  private final CommandContext context;
  private final Options options;
  private final Listener listener;
  private final List<SessionResult.Attempt> attempts = new ArrayList<>();
  private final Set<String> warned = new HashSet<>();
  private final Instant started;

  public PracticeSession(CommandContext context, Options options, Listener listener) {
    this.context = context;
    this.options = options;
    this.listener = listener;
    this.started = context.clock().instant();
  }

  private record Setup(
      TestSuite suite,
      GradingSandbox gradingSandbox,
      Isolation isolation,
      Path folder,
      Set<Path> ignored,
      int maxAttempts) {
    PreparedTask prepared() {
      return suite.task();
    }
  }

  /** Ends on a pass, at the limit of attempts, or without {@code --watch} after one. */
  public SessionResult run() throws IOException {
    Problems problems = new Problems();
    Settings settings = context.settings(problems);
    Toolchains toolchains = context.toolchains();
    Optional<Task> task = problems.attempt(() -> context.catalog().find(options.task()));
    Optional<Toolchain> toolchain =
        task.flatMap(found -> problems.attempt(() -> toolchains.of(found)));
    if (requireNonNullElse(options.maxAttempts(), 1) < 1
        || requireNonNullElse(options.timeoutSeconds(), 1) < 1) {
      problems.add("--max-attempts and --timeout must be 1 or more.");
    }
    problems.throwIfAny();
    TaskContent content = TaskContent.load(task.orElseThrow());
    Path sessions = FileOps.real(requireNonNullElse(options.sessionDir(), settings.sessionDir()));
    content.requireWorkspace();
    checkWorkspace(content);
    SharedPaths shares =
        SharedPaths.resolve(settings.sandbox(), context.environment(), context.notices());
    try (TrialServices services =
        TrialServices.open(context, settings, shares, options.noSandbox(), List.of())) {
      TestSuite suite = TestSuite.prove(services.grading(), content, toolchain.orElseThrow());
      Integer seconds = options.timeoutSeconds();
      String id =
          "%s-%s-%s"
              .formatted(
                  content.task().folderName(),
                  context.timestamp(),
                  UUID.randomUUID().toString().substring(0, 8));
      int maxAttempts =
          requireNonNullElse(options.maxAttempts(), requireNonNullElse(settings.maxAttempts(), 0));
      TestSuite timed = seconds == null ? suite : suite.withTimeout(Duration.ofSeconds(seconds));
      try (GradingSandbox gradingSandbox = timed.openSandbox()) {
        Setup setup =
            new Setup(
                timed,
                gradingSandbox,
                suite.task().installed().isolation(services.isolation(Isolation.Network.NONE)),
                sessions.resolve(id),
                Set.of(sessions, sessions.resolve(id), FileOps.real(settings.cacheDir())),
                options.watch() ? maxAttempts : 1);
        return options.watch() ? watch(setup) : attempt(setup, collect(setup));
      }
    }
  }

  private void checkWorkspace(TaskContent content) throws IOException {
    Path workspace = options.workspace();
    if (FileOps.children(workspace).isEmpty()) {
      PracticeWorkspaces.init(content, workspace);
      context.notices().info("Filled the empty workspace " + context.environment().show(workspace));
    } else if (!content.stubs().paths().isEmpty()
        && content.stubs().paths().stream()
            .noneMatch(stub -> Files.exists(workspace.resolve(stub)))) {
      throw new InputException(
          "%s: has no %s, so it is no workspace of %s. Name one with -w DIR, or make one with `sanity init %s`."
              .formatted(
                  workspace,
                  content.stubs().files().firstKey(),
                  content.task().id(),
                  content.task().id()));
    }
  }

  private SessionResult watch(Setup setup) throws IOException {
    Path root = FileOps.real(options.workspace());
    TaskContent content = setup.prepared().content();
    SourceRules rules = setup.prepared().toolchain().sources();
    Predicate<Path> ignored =
        folder ->
            !folder.equals(root)
                && (setup.ignored().contains(folder)
                    || (rules.excludes(root.relativize(folder))
                        && !content.stubs().hasBelow(root.relativize(folder).toString())));
    try (FileWatcher changes = new FileWatcher(root, ignored, context.processes())) {
      Solution solution = collect(setup);
      while (true) {
        SessionResult result = attempt(setup, solution);
        if (result.passed() || attempts.size() == setup.maxAttempts()) {
          return result;
        }
        context.notices().info("Watching " + root + " for changes. Ctrl-C stops.");
        // Only a change to the solution counts, so swap files and logs start nothing.
        String tested = solution.files().hash();
        while (solution.files().hash().equals(tested)) {
          changes.await();
          try {
            solution = collect(setup);
          } catch (NoSuchFileException _) {
            // A file went away as it was read, which is itself a change to wait for.
          }
        }
      }
    }
  }

  private Solution collect(Setup setup) throws IOException {
    WorkspaceReader workspace = WorkspaceReader.ofUser(options.workspace());
    TaskContent content = setup.prepared().content();
    List<IntegrityViolation> violations =
        IntegrityViolation.find(workspace, content.protectedFiles());
    if (!violations.isEmpty() && warned.add(IntegrityViolation.describe(violations))) {
      context
          .notices()
          .warn(
              Wording.list(violations.stream().map(IntegrityViolation::path).toList(), 5)
                  + ": no longer as the task has it. The task's own files are tested; in eval a change is a violation");
    }
    Solution solution = setup.prepared().layout().collect(workspace, setup.ignored());
    if (solution.refusal().isPresent()) {
      throw new InputException(
          options.workspace() + ": " + solution.refusal().get() + ". Use a folder of its own.");
    }
    context.notices().detail("not part of the solution: " + solution.leftBehind());
    return solution;
  }

  private SessionResult attempt(Setup setup, Solution solution) throws IOException {
    PreparedTask prepared = setup.prepared();
    int number = attempts.size() + 1;
    Path log =
        Files.createDirectories(setup.folder().resolve("logs"))
            .resolve("attempt-" + number + ".log");
    Verdict verdict;
    try (CappedLog out = CappedLog.file(log)) {
      verdict =
          setup.suite().grade(setup.gradingSandbox(), solution.files(), TestScope.PUBLIC, out);
    }
    List<String> errors = new ArrayList<>();
    if (verdict.failure() != null) {
      errors.add(verdict.failure().message());
      setup.suite().hint(solution, verdict).ifPresent(errors::add);
      errors.addAll(ErrorLines.find(log, prepared.toolchain()).quotes());
    }
    ByteArrayOutputStream excerpt = new ByteArrayOutputStream();
    try (CappedLog out = CappedLog.excerpt(excerpt)) {
      Files.copy(log, out);
    }
    attempts.add(
        new SessionResult.Attempt(
            number,
            verdict.exit().code(),
            verdict.passed(),
            verdict.exit().elapsed().toNanos(),
            errors,
            excerpt.toString(UTF_8),
            context.now().toString(),
            verdict.tests()));
    SessionResult result = save(setup, verdict);
    listener.finished(attempts.getLast(), log);
    return result;
  }

  private SessionResult save(Setup setup, Verdict last) throws IOException {
    PreparedTask prepared = setup.prepared();
    boolean timedOut = last.exit().reason() == ExitStatus.Reason.TIME_LIMIT;
    SessionResult result =
        new SessionResult(
            Json.FORMAT_VERSION,
            FileOps.name(setup.folder()),
            prepared.content().task().slug(),
            prepared.content().task().language(),
            last.passed() ? "pass" : timedOut ? "timeout" : "fail",
            List.copyOf(attempts),
            Duration.between(started, context.clock().instant()).toNanos(),
            started.truncatedTo(ChronoUnit.SECONDS).toString(),
            context.now().toString(),
            new SessionResult.Config(
                prepared.timeout().toSeconds(),
                setup.maxAttempts(),
                options.watch(),
                prepared.installed().version(),
                setup.isolation().sandbox().toString(),
                setup.isolation().imageDigest()));
    DurableFiles.write(setup.folder().resolve(SessionResult.FILE), Json.pretty(result));
    DurableFiles.write(setup.folder().resolve("report.md"), result.report());
    return result;
  }
}
