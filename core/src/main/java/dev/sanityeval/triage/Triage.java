package dev.sanityeval.triage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.sanityeval.config.Environment;
import dev.sanityeval.problem.InputException;
import dev.sanityeval.problem.Notices;
import dev.sanityeval.problem.Wording;
import dev.sanityeval.process.Futures;
import dev.sanityeval.process.Processes;
import dev.sanityeval.trace.Trace;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Reads sessions side by side, and adds them up in the order of their paths. */
public final class Triage {
  /** Each may hold a line of the greatest length. */
  private static final int MOST_THREADS = 4;

  private static final int MOST_UNDER_WAY = 32;

  private final Judge judge;
  private final @Nullable Instant since;
  private final Environment environment;
  private final Processes processes;
  private final Notices notices;

  /**
   * @param since calls before this are left out
   */
  public Triage(
      Rules rules,
      @Nullable Instant since,
      Environment environment,
      Processes processes,
      Notices notices) {
    this.judge = new Judge(rules);
    this.since = since;
    this.environment = environment;
    this.processes = processes;
    this.notices = notices;
  }

  /**
   * The findings in one trial's trace, by the built-in rules, so that they are the same anywhere.
   */
  public static List<Findings.Finding> ofTrace(String trace) throws IOException {
    if (trace.isEmpty()) {
      return List.of();
    }
    Totals session = new Totals();
    new LogScan(Trace.FILE, BuiltIn.JUDGE::of, _ -> true, session)
        .read(new ByteArrayInputStream(trace.getBytes(UTF_8)));
    Totals totals = new Totals();
    totals.addSession(session, true);
    return totals.findings(null, Excerpts.BY_SHAPE).findings();
  }

  /** Read on first use. */
  private static final class BuiltIn {
    static final Judge JUDGE = new Judge(Rules.builtIn());
  }

  /**
   * @throws InputException if there is no log among the paths
   */
  public Findings of(List<Path> paths) throws IOException {
    Totals totals = new Totals();
    Deque<Future<Totals>> underWay = new ArrayDeque<>();
    int threads = Math.min(MOST_THREADS, Runtime.getRuntime().availableProcessors());
    ExecutorService pool =
        Executors.newFixedThreadPool(
            threads, Thread.ofPlatform().name("triage").daemon().factory());
    try {
      new LogFinder(
              new LogFinder.Visitor() {
                @Override
                public void session(List<Path> files) throws IOException {
                  underWay.add(pool.submit(() -> read(files)));
                  drain(underWay, MOST_UNDER_WAY, totals);
                }

                @Override
                public void unreadable(IOException cause) {
                  notices.warn(Wording.describe(cause));
                  totals.countUnreadableFile();
                }
              })
          .visit(paths);
      drain(underWay, 0, totals);
    } finally {
      pool.shutdownNow();
    }
    Findings findings = totals.findings(since, Excerpts.knowing(environment));
    if (findings.formats().isEmpty()) {
      throw new InputException(
          "no log in %s. Looked for %s, as UTF-8, and in a folder for files that end in %s. Name a folder such as ~/.claude/projects, ~/.codex/sessions, ~/.gemini/tmp or eval-results."
              .formatted(
                  Wording.list(paths.stream().map(environment::show).toList(), 5),
                  Dialect.ALL.stream().map(Dialect::description).collect(joining("; ")),
                  LogFinder.ENDINGS));
    }
    return findings;
  }

  private void drain(Deque<Future<Totals>> underWay, int left, Totals totals) throws IOException {
    while (underWay.size() > left) {
      Future<Totals> first = underWay.remove();
      awaitUnlessCancelled(first);
      totals.addSession(Futures.await(first), since == null);
    }
  }

  /** A read of a pipe may never end. */
  private void awaitUnlessCancelled(Future<Totals> future) {
    do {
      processes.checkCancelled();
      try {
        future.get(100, TimeUnit.MILLISECONDS);
      } catch (TimeoutException | ExecutionException _) {
        // The caller gets the outcome once there is one.
      } catch (InterruptedException _) {
        Thread.currentThread().interrupt();
        return;
      }
    } while (!future.isDone());
  }

  private Totals read(List<Path> files) {
    Totals session = new Totals();
    for (Path file : files) {
      try (InputStream in = Files.newInputStream(file)) {
        new LogScan(environment.show(file), judge::of, wantedIn(file), session).read(in);
      } catch (IOException e) {
        notices.warn(Wording.describe(e));
        session.countUnreadableFile();
      }
    }
    return session;
  }

  /** A call with no time of its own is as old as its file. */
  private Predicate<Call> wantedIn(Path file) throws IOException {
    Instant first = since;
    if (first == null) {
      return _ -> true;
    }
    Instant written = Files.getLastModifiedTime(file).toInstant();
    return call -> !Times.parse(call.time(), ZoneOffset.UTC).orElse(written).isBefore(first);
  }
}
