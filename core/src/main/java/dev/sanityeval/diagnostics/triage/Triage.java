package dev.sanityeval.diagnostics.triage;

import static java.util.stream.Collectors.joining;

import dev.sanityeval.results.toolerrors.CallClassifier;
import dev.sanityeval.results.toolerrors.LogExcerpts;
import dev.sanityeval.results.toolerrors.LogFormat;
import dev.sanityeval.results.toolerrors.LogScanner;
import dev.sanityeval.results.toolerrors.LoggedCall;
import dev.sanityeval.results.toolerrors.Timestamps;
import dev.sanityeval.results.toolerrors.TriageFindings;
import dev.sanityeval.results.toolerrors.TriageRules;
import dev.sanityeval.results.toolerrors.TriageTotals;
import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Notices;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.process.Futures;
import dev.sanityeval.support.process.Processes;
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
  private static final int MAX_THREADS = 4;

  private static final int MAX_UNDER_WAY = 32;

  private final CallClassifier judge;
  private final @Nullable Instant since;
  private final ProcessEnvironment environment;
  private final Processes processes;
  private final Notices notices;

  /**
   * @param since calls before this are left out
   */
  public Triage(
      TriageRules rules,
      @Nullable Instant since,
      ProcessEnvironment environment,
      Processes processes,
      Notices notices) {
    this.judge = new CallClassifier(rules);
    this.since = since;
    this.environment = environment;
    this.processes = processes;
    this.notices = notices;
  }

  /**
   * @throws InputException if there is no log among the paths
   */
  public TriageFindings of(List<Path> paths) throws IOException {
    TriageTotals totals = new TriageTotals();
    Deque<Future<TriageTotals>> underWay = new ArrayDeque<>();
    int threads = Math.min(MAX_THREADS, Runtime.getRuntime().availableProcessors());
    ExecutorService pool =
        Executors.newFixedThreadPool(
            threads, Thread.ofPlatform().name("triage").daemon().factory());
    try {
      new LogFinder(
              new LogFinder.Visitor() {
                @Override
                public void session(List<Path> files) throws IOException {
                  underWay.add(pool.submit(() -> read(files)));
                  drain(underWay, MAX_UNDER_WAY, totals);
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
    TriageFindings findings = totals.findings(since, LogExcerpts.knowing(environment));
    if (findings.formats().isEmpty()) {
      throw new InputException(
          "no log in %s. Looked for %s, as UTF-8, and in a folder for files that end in %s. Name a folder such as ~/.claude/projects, ~/.codex/sessions, ~/.gemini/tmp or eval-results."
              .formatted(
                  Wording.list(paths.stream().map(environment::show).toList(), 5),
                  LogFormat.ALL.stream().map(LogFormat::description).collect(joining("; ")),
                  LogFinder.ENDINGS));
    }
    return findings;
  }

  private void drain(Deque<Future<TriageTotals>> underWay, int left, TriageTotals totals)
      throws IOException {
    while (underWay.size() > left) {
      Future<TriageTotals> first = underWay.remove();
      awaitUnlessCancelled(first);
      totals.addSession(Futures.await(first), since == null);
    }
  }

  /** A read of a pipe may never end. */
  private void awaitUnlessCancelled(Future<TriageTotals> future) {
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

  private TriageTotals read(List<Path> files) {
    TriageTotals session = new TriageTotals();
    for (Path file : files) {
      try (InputStream in = Files.newInputStream(file)) {
        new LogScanner(environment.show(file), judge::of, wantedIn(file), session).read(in);
      } catch (IOException e) {
        notices.warn(Wording.describe(e));
        session.countUnreadableFile();
      }
    }
    return session;
  }

  /** A call with no time of its own is as old as its file. */
  private Predicate<LoggedCall> wantedIn(Path file) throws IOException {
    Instant first = since;
    if (first == null) {
      return _ -> true;
    }
    Instant written = Files.getLastModifiedTime(file).toInstant();
    return call -> !Timestamps.parse(call.time(), ZoneOffset.UTC).orElse(written).isBefore(first);
  }
}
