package dev.sanityeval.environment.sandbox.container;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.environment.engine.ContainerImage;
import dev.sanityeval.environment.engine.EngineClient;
import dev.sanityeval.environment.sandbox.Invocation;
import dev.sanityeval.environment.sandbox.MutableContainer;
import dev.sanityeval.environment.sandbox.Sandbox;
import dev.sanityeval.environment.sandbox.SandboxSpec;
import dev.sanityeval.environment.sandbox.shared.SupervisorShell;
import dev.sanityeval.support.process.CancelledException;
import dev.sanityeval.support.process.Futures;
import dev.sanityeval.support.process.Pipes;
import dev.sanityeval.support.process.Processes;
import dev.sanityeval.support.process.ShellQuoting;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A waiting container, into which each command goes by an exec of its own. */
final class ContainerSandbox implements Sandbox {
  private static final Duration GLANCE = Duration.ofMillis(100);
  private static final int KILLED = 128 + 9;

  // The command comes as the first line of stdin, so its token and prompt show in no process list.
  private static final String BOOT = "_nl='\n'; IFS= read -r _line && eval \"$_line\"";

  private static final String PRELUDE =
      "unset %s; export SHELL=/bin/bash; [ -x $SHELL ] || SHELL=/bin/sh; "
          .formatted(String.join(" ", EngineClient.PROXIES));

  // The shell becomes the program, so that the engine reports the program's own exit code.
  // Descriptor 3 is closed for it, but comes back if it cannot be started. The input goes through a
  // file, since Podman's client fails if a program leaves some of it unread.
  private static final String START =
      """
      ; exec 3>&1 >%s 2>&1; read -r _line </proc/$$/stat; echo "started $$ ${_line##*) }" >&3; \
      [ -w /proc/self/oom_score_adj ] && echo 1000 2>/dev/null >/proc/self/oom_score_adj; \
      [ -n "$BASH_VERSION" ] && shopt -s execfail; \
      [ -z "$_input" ] || { cat >$_input && exec <$_input && rm $_input; }; \
      cd "$_folder" || exit; trap 'echo unstarted >&3' EXIT; { exec "$@"; } 3>&-\
      """
          .formatted(ContainerInit.OUTPUT);

  /** With the process's id and the time of its start, which no later process can have too. */
  private static final Pattern STARTED = Pattern.compile("started (\\d+) (?:\\S+ ){19}(\\d+) ");

  private final ContainerBackend backend;
  private final ContainerMounts layout;
  private final String path;
  private final @Nullable ExecTunnel endpoint;
  private final Container container;
  private final @Nullable MutableContainer mutableContainer;
  private final AtomicBoolean overflowed = new AtomicBoolean();
  private boolean begun;
  private boolean hasRun;
  private boolean swept = true;
  private ExitStatus.@Nullable Reason endedBy;

  ContainerSandbox(
      ContainerBackend backend, SandboxSpec spec, ContainerImage image, ContainerMounts layout)
      throws IOException {
    this.backend = backend;
    this.layout = layout;
    mutableContainer = spec.mutableContainer().orElse(null);
    path = image.path().isEmpty() ? SupervisorShell.SYSTEM_PATH : image.path();
    String name = backend.reaper().newName();
    Path socket = spec.gatewaySocket();
    EngineClient client = backend.engine().client();
    ExecTunnel itsEndpoint =
        socket == null
            ? null
            : new ExecTunnel(
                backend.relay(),
                socket,
                spec.online(),
                client,
                Container.execAs(ContainerUser.INIT, name));
    endpoint = itsEndpoint;
    AtomicBoolean overflow = overflowed;
    container =
        new Container(
            name,
            backend,
            image,
            spec.mutableContainer()
                .map(its -> its.config().user())
                .orElse(backend.identity().uid() + ":" + backend.identity().gid()),
            () ->
                new ContainerInit(
                    client.start(backend.arguments(name, spec, layout.prepare(), image)),
                    () -> overflow.set(true),
                    line -> itsEndpoint != null && itsEndpoint.hear(line)));
  }

  @Override
  public ExitStatus run(Invocation invocation, OutputStream output) throws IOException {
    if (endedBy != null) {
      return new ExitStatus(endedBy, KILLED, Duration.ZERO);
    }
    ContainerInit init = container.init();
    if (!begun && endpoint != null && !endpoint.open(init)) {
      throw container.failure("did not start the relay to the gateway", init.said());
    }
    if (!begun
        && mutableContainer != null
        && !mutableContainer.config().user().equals("0")
        && !layout.emptyFolders().isEmpty()) {
      container.openToAll(layout.emptyFolders());
    }
    if (swept) {
      layout.lend();
    }
    begun = true;
    swept = false;
    overflowed.set(false);
    init.beginOutput(output, invocation.maxOutputBytes());
    long started = System.nanoTime();
    Process exec = container.exec(BOOT);
    try {
      Future<String> report = Pipes.text(exec.getInputStream());
      Future<String> complaint = Pipes.text(exec.getErrorStream());
      feed(exec, script(invocation) + "\n" + invocation.input());
      ExitStatus.Reason reason = await(exec, init, invocation, started);
      Duration elapsed = Duration.ofNanos(System.nanoTime() - started);
      Processes.kill(exec);
      int code = reason == ExitStatus.Reason.EXITED ? exec.waitFor() : KILLED;
      reason = settle(init, reason);
      if (reason == ExitStatus.Reason.EXITED && code != 0) {
        reason = failed(init, Futures.await(report), Futures.await(complaint));
      }
      hasRun = true;
      return new ExitStatus(reason, code, elapsed);
    } catch (InterruptedException e) {
      throw CancelledException.by(e);
    } finally {
      Processes.kill(exec);
    }
  }

  /** An exec's client also fails when the engine does, or when it is itself killed. */
  private ExitStatus.Reason failed(ContainerInit init, String report, String complaint)
      throws IOException {
    if (mutableContainer != null && hasRun) {
      // An earlier command may have broken the shell.
      backend.engine().checkAlive();
      return ExitStatus.Reason.EXITED;
    }
    Matcher started = STARTED.matcher(report);
    if (!started.find()) {
      throw container.failure("could not run a command in its container", complaint);
    }
    long born = Long.parseLong(started.group(2));
    if (init.state(Long.parseLong(started.group(1)))
        .join()
        .filter(state -> state.born() == born)
        .isPresent()) {
      throw container.failure("lost a command that was still running", complaint);
    }
    return report.contains("unstarted") ? ExitStatus.Reason.NOT_STARTED : ExitStatus.Reason.EXITED;
  }

  private String script(Invocation invocation) {
    Map<String, String> base = new HashMap<>(SupervisorShell.baseVariables(this, path));
    base.remove("SHELL");
    if (mutableContainer != null) {
      // The engine sets HOME, and the image the rest.
      base.keySet().retainAll(Set.of("PATH", "TERM", "NO_COLOR"));
      base.putAll(mutableContainer.config().variables());
    }
    String values =
        "_folder=%s; export %s; set -- %s"
            .formatted(
                ShellQuoting.quote(locate(WORKSPACE)),
                ShellQuoting.join(SupervisorShell.assignments(invocation, base)),
                ShellQuoting.join(invocation.command()));
    String input = invocation.input().isEmpty() ? "_input=; " : "_input=/tmp/.input-$$; ";
    return PRELUDE + input + values.replace("\n", "'\"$_nl\"'") + START;
  }

  private static void feed(Process exec, String text) {
    OutputStream stdin = exec.getOutputStream();
    var _ =
        Pipes.inBackground(
            "container-input",
            Executors.callable(
                () -> Pipes.pour(new ByteArrayInputStream(text.getBytes(UTF_8)), stdin, stdin)));
  }

  /** Waits until the command has ended, or should. */
  private ExitStatus.Reason await(
      Process exec, ContainerInit init, Invocation invocation, long started)
      throws InterruptedException {
    CompletableFuture<Optional<ContainerInit.State>> look = null;
    for (int glance = 1; ; glance++) {
      long left =
          started
              + invocation.timeout().plus(invocation.monitor().credit()).toNanos()
              - System.nanoTime();
      if (exec.waitFor(Duration.ofNanos(Math.min(left, GLANCE.toNanos())))) {
        return ExitStatus.Reason.EXITED;
      } else if (left <= 0) {
        return ExitStatus.Reason.TIME_LIMIT;
      } else if (overflowed.get()) {
        return ExitStatus.Reason.OUTPUT_LIMIT;
      } else if (invocation.monitor().shouldStop()) {
        return ExitStatus.Reason.HALTED;
      }
      if (look == null && glance % 5 == 0) {
        look = init.state();
      } else if (look != null && look.isDone()) {
        if (look.join()
            .filter(state -> state.memoryKills() + state.forksRefused() == 0)
            .isEmpty()) {
          // The last look tells why.
          return ExitStatus.Reason.HALTED;
        }
        look = null;
      }
    }
  }

  /** Takes the last look and the last output, and ends what has to be ended. */
  private ExitStatus.Reason settle(ContainerInit init, ExitStatus.Reason seen)
      throws IOException, InterruptedException {
    Optional<ContainerInit.State> state = init.state().join();
    ExitStatus.Reason reason = seen;
    Optional<ExitStatus.Reason> breach = state.flatMap(this::breach);
    if (state.isPresent() && breach.isEmpty() && seen != ExitStatus.Reason.EXITED) {
      endProcesses();
    }
    boolean withinLimit = init.endOutput(state.isPresent() && breach.isEmpty() && endedBy == null);
    backend.host().processes().checkCancelled();
    if (state.isEmpty()) {
      container.explainSilence(mutableContainer != null);
      breach =
          Optional.of(
              mutableContainer == null ? ExitStatus.Reason.MEMORY_LIMIT : ExitStatus.Reason.HALTED);
    }
    if (breach.isPresent()) {
      reason = breach.get();
      stop(reason);
    } else if (!withinLimit && seen == ExitStatus.Reason.EXITED) {
      reason = ExitStatus.Reason.OUTPUT_LIMIT;
      endProcesses();
    }
    return reason;
  }

  private Optional<ExitStatus.Reason> breach(ContainerInit.State state) {
    if (state.memoryKills() > 0) {
      // One that took a quarter of the machine may have caused the shortage, which is its own.
      long share =
          Math.min(layout.limits().memoryBytes() / 2, backend.engine().info().memoryBytes() / 4);
      // A machine's root could forge the keeper's figures.
      boolean starved =
          mutableContainer == null && state.peakBytes() > 0 && state.peakBytes() < share;
      return Optional.of(
          starved ? ExitStatus.Reason.HOST_OUT_OF_MEMORY : ExitStatus.Reason.MEMORY_LIMIT);
    }
    return Optional.of(ExitStatus.Reason.PROCESS_LIMIT).filter(_ -> state.forksRefused() > 0);
  }

  @Override
  public void endProcesses() throws IOException {
    if (swept || endedBy != null) {
      return;
    }
    try {
      if (mutableContainer != null) {
        // Its commands can become any user, so only its removal is sure to end them all.
        container.kill();
        return;
      }
      swept = container.sweep();
      if (!swept) {
        if (container.init().state().join().isEmpty()) {
          container.explainSilence(mutableContainer != null);
        }
        stop(ExitStatus.Reason.PROCESS_LIMIT);
      }
    } catch (InterruptedException e) {
      throw CancelledException.by(e);
    }
  }

  private void stop(ExitStatus.Reason why) throws IOException {
    if (endedBy == null) {
      endedBy = why;
      if (endpoint != null) {
        endpoint.close();
      }
      try {
        if (mutableContainer != null && begun && !backend.host().processes().isCancelled()) {
          mutableContainer.finished(
              mutableContainer.keepsFiles() ? container.commit() : null,
              backend.reaper()::removeImageLater);
        }
      } finally {
        remove();
      }
    }
  }

  private void remove() throws IOException {
    if (container.end(swept)) {
      layout.giveBack();
    } else if (!swept) {
      throw container.failure("could not remove a container whose commands may still run", "");
    }
  }

  @Override
  public String locate(String place) {
    if (mutableContainer != null && Path.of(place).startsWith(WORKSPACE)) {
      return Path.of(mutableContainer.config().workdir(), place.substring(WORKSPACE.length()))
          .toString();
    }
    return mutableContainer != null && Path.of(place).startsWith(HOME)
        ? mutableContainer.config().home() + place.substring(HOME.length())
        : place;
  }

  @Override
  public String gatewayUrl() {
    return requireNonNull(endpoint, "the spec has no door").url();
  }

  @Override
  public void close() throws IOException {
    try (layout) {
      // A look costs next to nothing, and spares the wait for the engine.
      if (!swept && endedBy == null && mutableContainer == null) {
        swept = container.init().state().join().filter(ContainerInit.State::alone).isPresent();
      }
      stop(ExitStatus.Reason.HALTED);
    }
  }
}
