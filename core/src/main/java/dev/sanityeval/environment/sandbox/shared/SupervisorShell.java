package dev.sanityeval.environment.sandbox.shared;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.environment.sandbox.CommandMonitor;
import dev.sanityeval.environment.sandbox.Invocation;
import dev.sanityeval.environment.sandbox.Sandbox;
import dev.sanityeval.environment.sandbox.Streams;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.errors.FailureKind;
import dev.sanityeval.support.process.CancelledException;
import dev.sanityeval.support.process.Processes;
import dev.sanityeval.support.process.ShellQuoting;
import dev.sanityeval.support.process.Ticker;
import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A shell that stays for the life of a sandbox and runs the commands that it is sent, which gives
 * an exec to back ends that have none.
 *
 * <p>Its stdin carries the commands and its stdout the replies. Commands get only its stderr, so
 * nothing that they print can pass for a reply.
 */
public final class SupervisorShell {
  /** The processes that a supervisor manages. */
  public interface Scope {
    /** A shell command to begin with. */
    default String prelude() {
      return ":";
    }

    /**
     * Whether the shell runs under a launcher that prints its status as JSON among the replies,
     * with an {@code exit-code} once the shell has ended.
     */
    default boolean reportsStatus() {
      return false;
    }

    /** Kills the running command, so that the supervisor listens again. */
    void killCommands();

    /** A shell command that ends whatever the first step missed. */
    String sweep();
  }

  private sealed interface Event {}

  private record Reply(String text) implements Event {}

  private record Stop(ExitStatus.Reason why) implements Event {}

  private record Gone() implements Event {}

  public static final String SYSTEM_PATH =
      "/usr/local/bin:/usr/bin:/bin:/usr/local/sbin:/usr/sbin:/sbin";
  private static final Duration START_TIMEOUT = Duration.ofMinutes(1);
  private static final Duration REPLY_TIMEOUT = Duration.ofSeconds(10);
  private static final Duration POLL_INTERVAL = Duration.ofMillis(100);
  private static final int KILLED = 128 + 9;

  // Descriptor 3, the reply channel, is closed for the program but comes back if exec fails. That
  // tells a program that could not start from one that chose to exit with 127.
  // Descriptor 9 is for a prelude to keep a file open.
  private static final String START =
      """
      [ -w /proc/self/oom_score_adj ] && echo 1000 2>/dev/null >/proc/self/oom_score_adj
      [ -n "$BASH_VERSION" ] && shopt -s execfail
      trap 'echo unstarted >&3' EXIT
      { exec "$@"; } 3>&- 9<&-\
      """;

  private final Process process;
  private final Processes processes;
  private final Scope scope;

  /** Ignores write errors: they mean that the shell is gone, which its reply channel reports. */
  private final PrintWriter commands;

  private final CommandStreams streams;
  private final BlockingQueue<Event> events = new LinkedBlockingQueue<>();
  private final ByteArrayOutputStream startupOutput = new ByteArrayOutputStream();
  private volatile ExitStatus.@Nullable Reason breach;
  private volatile boolean exitReported;
  private boolean swept;

  /** Takes over a process that runs {@code sh -s}. */
  public SupervisorShell(Process process, Processes processes, Scope scope, HostFifos fifos) {
    this.process = process;
    this.processes = processes;
    this.scope = scope;
    commands = new PrintWriter(process.outputWriter(UTF_8), true);
    Runnable onOverflow = () -> events.add(new Stop(ExitStatus.Reason.OUTPUT_LIMIT));
    streams = new CommandStreams(process.getErrorStream(), startupOutput, fifos, onOverflow);
    // It blocks in read(2), which would pin a virtual thread's carrier.
    Thread.ofPlatform().name("sandbox-replies").daemon().start(this::listen);
  }

  private void listen() {
    try (BufferedReader replies = process.inputReader(UTF_8)) {
      for (String line; (line = replies.readLine()) != null; ) {
        if (line.startsWith("{")) {
          exitReported = line.contains("exit-code");
        } else {
          events.add(new Reply(line));
        }
      }
    } catch (IOException _) {
      // The same as the end of the stream.
    } finally {
      events.add(new Gone());
    }
  }

  /**
   * Waits until the shell answers.
   *
   * @throws EnvironmentException with what the process printed in place of an answer
   */
  public void awaitReady() throws IOException {
    commands.println(
        "exec 3>&1 1>&2\numask 022\n%s\n%s\nstart=%s\necho ready >&3; %s"
            .formatted(
                scope.prelude(),
                IgnoredSignals.DEFINE_RESET,
                ShellQuoting.quote(START),
                streams.printMarkers()));
    try {
      Event first = next(Ticker.SYSTEM.nanos() + START_TIMEOUT.toNanos(), CommandMonitor.NONE);
      streams.end(REPLY_TIMEOUT);
      if (!(first instanceof Reply)) {
        Processes.kill(process);
        processes.checkCancelled();
        String printed = startupOutput.toString(UTF_8).strip();
        throw new EnvironmentException(
            FailureKind.SANDBOX_FAILED, "The sandbox did not start: " + printed);
      }
    } catch (InterruptedException e) {
      throw CancelledException.by(e);
    }
  }

  /**
   * @param base the variables of every command, PATH among them
   */
  public ExitStatus run(
      Invocation invocation, String workspace, Map<String, String> base, Streams io)
      throws IOException {
    events.removeIf(Stop.class::isInstance);
    String redirections = streams.begin(io, invocation.maxOutputBytes());
    long started = Ticker.SYSTEM.nanos();
    swept = false;
    commands.println(script(invocation, workspace, base, redirections, io.merged()));
    try {
      ExitStatus exit = await(started, invocation.timeout(), invocation.monitor());
      boolean withinLimit = streams.end(REPLY_TIMEOUT);
      if (!withinLimit && exit.reason() == ExitStatus.Reason.EXITED) {
        exit = new ExitStatus(ExitStatus.Reason.OUTPUT_LIMIT, exit.code(), exit.elapsed());
      }
      switch (exit.reason()) {
        case TIME_LIMIT, OUTPUT_LIMIT, HALTED -> sweep();
        default -> {}
      }
      processes.checkCancelled();
      return exit;
    } catch (InterruptedException e) {
      throw CancelledException.by(e);
    }
  }

  private String script(
      Invocation invocation,
      String workspace,
      Map<String, String> base,
      String redirections,
      boolean merged) {
    // Opening /dev/fd/1 anew keeps a command's O_NONBLOCK from reaching the commands after it.
    return """
    { printf %%s %s | (set -- $reset /bin/sh -c "$start"; cd %s && export %s && exec "$@" sh %s) >/dev/fd/1 2>&1%s; }%s
    echo $? >&3; %s\
    """
        .formatted(
            ShellQuoting.quote(invocation.input()),
            ShellQuoting.quote(workspace),
            ShellQuoting.join(invocation.assignments(base)),
            ShellQuoting.join(invocation.command()),
            redirections,
            // The shell's own "Killed" must not end up in a separate stdout.
            merged ? "" : " 2>/dev/null",
            streams.printMarkers());
  }

  private ExitStatus await(long started, Duration timeout, CommandMonitor monitor)
      throws InterruptedException {
    ExitStatus.Reason reason = ExitStatus.Reason.EXITED;
    long deadline = started + timeout.toNanos();
    boolean stopping = false;
    while (true) {
      Event event = next(deadline, stopping ? CommandMonitor.NONE : monitor);
      Duration elapsed = Ticker.SYSTEM.since(started);
      switch (event == null ? new Stop(ExitStatus.Reason.TIME_LIMIT) : event) {
        case Reply(String text) when text.matches("\\d{1,3}") -> {
          return new ExitStatus(
              requireNonNullElse(breach, reason), Integer.parseInt(text), elapsed);
        }
        case Reply _ -> reason = ExitStatus.Reason.NOT_STARTED;
        case Stop(ExitStatus.Reason why) -> {
          if (!stopping) {
            stopping = true;
            reason = why;
            scope.killCommands();
          } else if (event == null) {
            Processes.kill(process);
          }
          deadline = Ticker.SYSTEM.nanos() + REPLY_TIMEOUT.toNanos();
        }
        case Gone gone -> {
          events.add(gone);
          failIfStoppedFromOutside(stopping);
          return new ExitStatus(requireNonNullElse(breach, reason), KILLED, elapsed);
        }
      }
    }
  }

  /** Null once the time is up. */
  private @Nullable Event next(long deadline, CommandMonitor monitor) throws InterruptedException {
    while (true) {
      long left = deadline + monitor.credit().toNanos() - Ticker.SYSTEM.nanos();
      Event event = events.poll(Math.min(left, POLL_INTERVAL.toNanos()), TimeUnit.NANOSECONDS);
      if (event != null || left <= 0) {
        return event;
      }
      if (monitor.shouldStop()) {
        return new Stop(ExitStatus.Reason.HALTED);
      }
    }
  }

  /** Any other end counts as the command's crash, since a command might have brought it about. */
  private void failIfStoppedFromOutside(boolean stopping) throws InterruptedException {
    processes.checkCancelled();
    int signal =
        Ticker.SYSTEM.await(REPLY_TIMEOUT, process::waitFor) ? process.exitValue() - 128 : 0;
    // A command can get the shell killed, by a resource limit, but it cannot reach the launcher.
    boolean launcherKilled =
        signal == 9 && scope.reportsStatus() && !exitReported && !stopping && breach == null;
    // SIGHUP, SIGINT and SIGTERM.
    if (launcherKilled || signal == 1 || signal == 2 || signal == 15) {
      // A terminal signals our whole process group, and the sandbox may get the signal first.
      for (int i = 0; i < 40; i++) {
        processes.pause();
      }
      throw new EnvironmentException(
          FailureKind.SANDBOX_FAILED,
          "The sandbox was stopped from outside, by signal " + signal + ".");
    }
  }

  /** Ends what commands have left in the background. */
  public void endProcesses() throws IOException {
    scope.killCommands();
    sweep();
  }

  private void sweep() throws IOException {
    // What the survivors print before they die must not reach the next command.
    runOwn(scope.sweep(), OutputStream.nullOutputStream());
    swept = true;
  }

  /** Runs a script of ours in the shell itself, and says whether it succeeded. */
  public boolean runOwn(String script, OutputStream output) throws IOException {
    streams.begin(new Streams(null, output, output), Long.MAX_VALUE);
    commands.println(script + "; echo $? >&3; " + streams.printMarkers());
    try {
      ExitStatus exit = await(Ticker.SYSTEM.nanos(), REPLY_TIMEOUT, CommandMonitor.NONE);
      streams.end(REPLY_TIMEOUT);
      processes.checkCancelled();
      return exit.succeeded();
    } catch (InterruptedException e) {
      throw CancelledException.by(e);
    }
  }

  /** Whether all background processes have been killed since the last command started. */
  public boolean swept() {
    return swept;
  }

  /** Records why the sandbox is about to be killed. Any thread may call it. */
  public void breached(ExitStatus.Reason limit) {
    breach = limit;
  }

  /** Ends the shell and waits until it is gone. */
  public void close() throws IOException {
    commands.println("exit");
    try (streams) {
      if (!process.waitFor(Duration.ofSeconds(2))) {
        process.descendants().forEach(Processes::kill);
        if (!Ticker.SYSTEM.await(REPLY_TIMEOUT, process::waitFor)) {
          Processes.kill(process);
          process.waitFor();
        }
      }
    } catch (InterruptedException e) {
      Processes.kill(process);
      throw CancelledException.by(e);
    }
  }

  /** The variables of every command. */
  public static Map<String, String> baseVariables(Sandbox sandbox, String path) {
    return Map.ofEntries(
        Map.entry("PATH", path),
        Map.entry("HOME", sandbox.locate(Sandbox.HOME)),
        Map.entry("TMPDIR", sandbox.locate(Sandbox.TMP)),
        Map.entry("USER", "agent"),
        Map.entry("SHELL", Files.isExecutable(Path.of("/bin/bash")) ? "/bin/bash" : "/bin/sh"),
        Map.entry("LANG", "C.UTF-8"),
        Map.entry("TERM", "dumb"),
        Map.entry("NO_COLOR", "1"));
  }
}
