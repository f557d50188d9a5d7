package dev.sanityeval.session;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.sanityeval.config.Settings;
import dev.sanityeval.grade.Baseline;
import dev.sanityeval.grade.Desk;
import dev.sanityeval.grade.ErrorLines;
import dev.sanityeval.grade.Exam;
import dev.sanityeval.grade.Grader;
import dev.sanityeval.grade.Scope;
import dev.sanityeval.grade.Solution;
import dev.sanityeval.grade.Verdict;
import dev.sanityeval.grade.Violation;
import dev.sanityeval.grade.Workspace;
import dev.sanityeval.problem.InputException;
import dev.sanityeval.problem.Problems;
import dev.sanityeval.problem.Wording;
import dev.sanityeval.run.Context;
import dev.sanityeval.run.Workbench;
import dev.sanityeval.sandbox.Exit;
import dev.sanityeval.sandbox.Isolation;
import dev.sanityeval.sandbox.Shares;
import dev.sanityeval.storage.DurableFiles;
import dev.sanityeval.storage.Json;
import dev.sanityeval.storage.Trees;
import dev.sanityeval.task.Task;
import dev.sanityeval.task.TaskContent;
import dev.sanityeval.toolchain.SourceRules;
import dev.sanityeval.toolchain.Toolchain;
import dev.sanityeval.toolchain.Toolchains;
import dev.sanityeval.trace.CappedLog;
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
public final class Session {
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

  private final Context context;
  private final Options options;
  private final Listener listener;
  private final List<SessionResult.Attempt> attempts = new ArrayList<>();
  private final Set<String> warned = new HashSet<>();
  private final Instant started;

  public Session(Context context, Options options, Listener listener) {
    this.context = context;
    this.options = options;
    this.listener = listener;
    this.started = context.clock().instant();
  }

  private record Stand(
      Desk desk,
      Isolation isolation,
      Baseline baseline,
      Grader grader,
      Path folder,
      Set<Path> ignored,
      int mostAttempts) {
    Exam exam() {
      return desk.exam();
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
    Path sessions = Trees.real(requireNonNullElse(options.sessionDir(), settings.sessionDir()));
    content.requireWorkspace();
    checkWorkspace(content);
    Shares shares = Shares.resolve(settings.sandbox(), context.environment(), context.notices());
    try (Workbench bench =
        Workbench.open(context, settings, shares, options.noSandbox(), List.of())) {
      Exam exam = bench.exam(content, toolchain.orElseThrow());
      Baseline baseline = bench.grader().baseline(exam);
      Integer seconds = options.timeoutSeconds();
      String id =
          "%s-%s-%s"
              .formatted(
                  content.task().folderName(),
                  context.timestamp(),
                  UUID.randomUUID().toString().substring(0, 8));
      int mostAttempts =
          requireNonNullElse(options.maxAttempts(), requireNonNullElse(settings.maxAttempts(), 0));
      Exam timed =
          seconds == null ? exam : new Exam(content, exam.kit(), Duration.ofSeconds(seconds));
      try (Desk desk = bench.grader().desk(timed)) {
        Stand stand =
            new Stand(
                desk,
                bench.isolation(Isolation.Network.NONE).in(exam.kit().image()),
                baseline,
                bench.grader(),
                sessions.resolve(id),
                Set.of(sessions, sessions.resolve(id), Trees.real(settings.cacheDir())),
                options.watch() ? mostAttempts : 1);
        return options.watch() ? watch(stand) : attempt(stand, collect(stand));
      }
    }
  }

  private void checkWorkspace(TaskContent content) throws IOException {
    Path workspace = options.workspace();
    if (Trees.children(workspace).isEmpty()) {
      Workspaces.init(content, workspace);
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

  private SessionResult watch(Stand stand) throws IOException {
    Path root = Trees.real(options.workspace());
    TaskContent content = stand.exam().content();
    SourceRules rules = stand.exam().kit().toolchain().sources();
    Predicate<Path> ignored =
        folder ->
            !folder.equals(root)
                && (stand.ignored().contains(folder)
                    || (rules.excludes(root.relativize(folder))
                        && !content.stubs().hasBelow(root.relativize(folder).toString())));
    try (Changes changes = new Changes(root, ignored, context.processes())) {
      Solution solution = collect(stand);
      while (true) {
        SessionResult result = attempt(stand, solution);
        if (result.passed() || attempts.size() == stand.mostAttempts()) {
          return result;
        }
        context.notices().info("Watching " + root + " for changes. Ctrl-C stops.");
        // Only a change to the solution counts, so swap files and logs start nothing.
        String tested = solution.files().hash();
        while (solution.files().hash().equals(tested)) {
          changes.await();
          try {
            solution = collect(stand);
          } catch (NoSuchFileException _) {
            // A file went away as it was read, which is itself a change to wait for.
          }
        }
      }
    }
  }

  private Solution collect(Stand stand) throws IOException {
    Workspace workspace = Workspace.ofUser(options.workspace());
    TaskContent content = stand.exam().content();
    List<Violation> violations = Violation.find(workspace, content.protectedFiles());
    if (!violations.isEmpty() && warned.add(Violation.describe(violations))) {
      context
          .notices()
          .warn(
              Wording.list(violations.stream().map(Violation::path).toList(), 5)
                  + ": no longer as the task has it. The task's own files are tested; in eval a change is a violation");
    }
    Solution solution =
        Solution.collect(workspace, content, stand.exam().kit().toolchain(), stand.ignored());
    if (solution.refusal().isPresent()) {
      throw new InputException(
          options.workspace() + ": " + solution.refusal().get() + ". Use a folder of its own.");
    }
    context.notices().detail("not part of the solution: " + solution.leftBehind());
    return solution;
  }

  private SessionResult attempt(Stand stand, Solution solution) throws IOException {
    Exam exam = stand.exam();
    int number = attempts.size() + 1;
    Path log =
        Files.createDirectories(stand.folder().resolve("logs"))
            .resolve("attempt-" + number + ".log");
    Verdict verdict;
    try (CappedLog out = CappedLog.file(log)) {
      verdict =
          stand.grader().grade(stand.desk(), stand.baseline(), solution.files(), Scope.PUBLIC, out);
    }
    List<String> errors = new ArrayList<>();
    if (verdict.shortfall() != null) {
      errors.add(verdict.shortfall().message());
      solution.hint(verdict, exam.kit().toolchain().sources()).ifPresent(errors::add);
      errors.addAll(ErrorLines.find(log, exam.kit().toolchain()).quotes());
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
    SessionResult result = save(stand, verdict);
    listener.finished(attempts.getLast(), log);
    return result;
  }

  private SessionResult save(Stand stand, Verdict last) throws IOException {
    Exam exam = stand.exam();
    boolean timedOut = last.exit().ending() == Exit.Ending.TIME_LIMIT;
    SessionResult result =
        new SessionResult(
            Json.FORMAT_VERSION,
            Trees.name(stand.folder()),
            exam.content().task().slug(),
            exam.content().task().language(),
            last.passed() ? "pass" : timedOut ? "timeout" : "fail",
            List.copyOf(attempts),
            Duration.between(started, context.clock().instant()).toNanos(),
            started.truncatedTo(ChronoUnit.SECONDS).toString(),
            context.now().toString(),
            new SessionResult.Config(
                exam.timeout().toSeconds(),
                stand.mostAttempts(),
                options.watch(),
                exam.kit().version(),
                stand.isolation().sandbox(),
                stand.isolation().imageDigest()));
    DurableFiles.write(stand.folder().resolve(SessionResult.FILE), Json.pretty(result));
    DurableFiles.write(stand.folder().resolve("report.md"), result.report());
    return result;
  }
}
