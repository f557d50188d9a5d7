package dev.sanityeval.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.sanityeval.engine.Client;
import dev.sanityeval.engine.Image;
import dev.sanityeval.process.Cancelled;
import dev.sanityeval.process.Futures;
import dev.sanityeval.process.Pipes;
import dev.sanityeval.process.Processes;
import dev.sanityeval.process.Shell;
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
          .formatted(String.join(" ", Client.PROXIES));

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
          .formatted(Keeper.OUTPUT);

  /** With the process's id and the time of its start, which no later process can have too. */
  private static final Pattern STARTED = Pattern.compile("started (\\d+) (?:\\S+ ){19}(\\d+) ");

  private final Containers backend;
  private final Layout layout;
  private final String path;
  private final @Nullable StreamDoor door;
  private final Container container;
  private final @Nullable Machine machine;
  private final AtomicBoolean overflowed = new AtomicBoolean();
  private boolean begun;
  private boolean hasRun;
  private boolean swept = true;
  private Exit.@Nullable Ending endedBy;

  ContainerSandbox(Containers backend, SandboxSpec spec, Image image, Layout layout)
      throws IOException {
    this.backend = backend;
    this.layout = layout;
    machine = spec.machine().orElse(null);
    path = image.path().isEmpty() ? SystemView.PATH : image.path();
    String name = backend.reaper().newName();
    Path socket = spec.door();
    Client client = backend.engine().client();
    StreamDoor itsDoor =
        socket == null
            ? null
            : new StreamDoor(
                backend.relay(),
                socket,
                spec.online(),
                client,
                Container.execAs(Identity.KEEPER, name));
    door = itsDoor;
    AtomicBoolean overflow = overflowed;
    container =
        new Container(
            name,
            backend,
            image,
            spec.machine()
                .map(its -> its.terms().user())
                .orElse(backend.identity().uid() + ":" + backend.identity().gid()),
            () ->
                new Keeper(
                    client.start(backend.arguments(name, spec, layout.prepare(), image)),
                    () -> overflow.set(true),
                    line -> itsDoor != null && itsDoor.hear(line)));
  }

  @Override
  public Exit run(Invocation invocation, OutputStream output) throws IOException {
    if (endedBy != null) {
      return new Exit(endedBy, KILLED, Duration.ZERO);
    }
    Keeper keeper = container.keeper();
    if (!begun && door != null && !door.open(keeper)) {
      throw container.failure("did not start the relay to the gateway", keeper.said());
    }
    if (!begun
        && machine != null
        && !machine.terms().user().equals("0")
        && !layout.emptyFolders().isEmpty()) {
      container.openToAll(layout.emptyFolders());
    }
    if (swept) {
      layout.lend();
    }
    begun = true;
    swept = false;
    overflowed.set(false);
    keeper.beginOutput(output, invocation.mostOutputBytes());
    long started = System.nanoTime();
    Process exec = container.exec(BOOT);
    try {
      Future<String> report = Pipes.text(exec.getInputStream());
      Future<String> complaint = Pipes.text(exec.getErrorStream());
      feed(exec, script(invocation) + "\n" + invocation.input());
      Exit.Ending ending = await(exec, keeper, invocation, started);
      Duration elapsed = Duration.ofNanos(System.nanoTime() - started);
      Processes.kill(exec);
      int code = ending == Exit.Ending.EXITED ? exec.waitFor() : KILLED;
      ending = settle(keeper, ending);
      if (ending == Exit.Ending.EXITED && code != 0) {
        ending = failed(keeper, Futures.await(report), Futures.await(complaint));
      }
      hasRun = true;
      return new Exit(ending, code, elapsed);
    } catch (InterruptedException e) {
      throw Cancelled.by(e);
    } finally {
      Processes.kill(exec);
    }
  }

  /** An exec's client also fails when the engine does, or when it is itself killed. */
  private Exit.Ending failed(Keeper keeper, String report, String complaint) throws IOException {
    if (machine != null && hasRun) {
      // An earlier command may have broken the shell.
      backend.engine().checkAlive();
      return Exit.Ending.EXITED;
    }
    Matcher started = STARTED.matcher(report);
    if (!started.find()) {
      throw container.failure("could not run a command in its container", complaint);
    }
    long born = Long.parseLong(started.group(2));
    if (keeper
        .state(Long.parseLong(started.group(1)))
        .join()
        .filter(state -> state.born() == born)
        .isPresent()) {
      throw container.failure("lost a command that was still running", complaint);
    }
    return report.contains("unstarted") ? Exit.Ending.NOT_STARTED : Exit.Ending.EXITED;
  }

  private String script(Invocation invocation) {
    Map<String, String> base = new HashMap<>(Supervisor.baseVariables(this, path));
    base.remove("SHELL");
    if (machine != null) {
      // The engine sets HOME, and the image the rest.
      base.keySet().retainAll(Set.of("PATH", "TERM", "NO_COLOR"));
      base.putAll(machine.terms().variables());
    }
    String values =
        "_folder=%s; export %s; set -- %s"
            .formatted(
                Shell.quote(locate(WORKSPACE)),
                Shell.join(Supervisor.assignments(invocation, base)),
                Shell.join(invocation.command()));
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
  private Exit.Ending await(Process exec, Keeper keeper, Invocation invocation, long started)
      throws InterruptedException {
    CompletableFuture<Optional<Keeper.State>> look = null;
    for (int glance = 1; ; glance++) {
      long left =
          started
              + invocation.timeout().plus(invocation.minder().credit()).toNanos()
              - System.nanoTime();
      if (exec.waitFor(Duration.ofNanos(Math.min(left, GLANCE.toNanos())))) {
        return Exit.Ending.EXITED;
      } else if (left <= 0) {
        return Exit.Ending.TIME_LIMIT;
      } else if (overflowed.get()) {
        return Exit.Ending.OUTPUT_LIMIT;
      } else if (invocation.minder().callsHalt()) {
        return Exit.Ending.HALTED;
      }
      if (look == null && glance % 5 == 0) {
        look = keeper.state();
      } else if (look != null && look.isDone()) {
        if (look.join()
            .filter(state -> state.memoryKills() + state.forksRefused() == 0)
            .isEmpty()) {
          // The last look tells why.
          return Exit.Ending.HALTED;
        }
        look = null;
      }
    }
  }

  /** Takes the last look and the last output, and ends what has to be ended. */
  private Exit.Ending settle(Keeper keeper, Exit.Ending seen)
      throws IOException, InterruptedException {
    Optional<Keeper.State> state = keeper.state().join();
    Exit.Ending ending = seen;
    Optional<Exit.Ending> breach = state.flatMap(this::breach);
    if (state.isPresent() && breach.isEmpty() && seen != Exit.Ending.EXITED) {
      endProcesses();
    }
    boolean withinLimit =
        keeper.endOutput(state.isPresent() && breach.isEmpty() && endedBy == null);
    backend.host().processes().checkCancelled();
    if (state.isEmpty()) {
      container.explainSilence(machine != null);
      breach = Optional.of(machine == null ? Exit.Ending.MEMORY_LIMIT : Exit.Ending.HALTED);
    }
    if (breach.isPresent()) {
      ending = breach.get();
      stop(ending);
    } else if (!withinLimit && seen == Exit.Ending.EXITED) {
      ending = Exit.Ending.OUTPUT_LIMIT;
      endProcesses();
    }
    return ending;
  }

  private Optional<Exit.Ending> breach(Keeper.State state) {
    if (state.memoryKills() > 0) {
      // One that took a quarter of the machine may have caused the shortage, which is its own.
      long share =
          Math.min(layout.limits().memoryBytes() / 2, backend.engine().facts().memoryBytes() / 4);
      // A machine's root could forge the keeper's figures.
      boolean starved = machine == null && state.peakBytes() > 0 && state.peakBytes() < share;
      return Optional.of(starved ? Exit.Ending.HOST_OUT_OF_MEMORY : Exit.Ending.MEMORY_LIMIT);
    }
    return Optional.of(Exit.Ending.PROCESS_LIMIT).filter(_ -> state.forksRefused() > 0);
  }

  @Override
  public void endProcesses() throws IOException {
    if (swept || endedBy != null) {
      return;
    }
    try {
      if (machine != null) {
        // Its commands can become any user, so only its removal is sure to end them all.
        container.kill();
        return;
      }
      swept = container.sweep();
      if (!swept) {
        if (container.keeper().state().join().isEmpty()) {
          container.explainSilence(machine != null);
        }
        stop(Exit.Ending.PROCESS_LIMIT);
      }
    } catch (InterruptedException e) {
      throw Cancelled.by(e);
    }
  }

  private void stop(Exit.Ending why) throws IOException {
    if (endedBy == null) {
      endedBy = why;
      if (door != null) {
        door.close();
      }
      try {
        if (machine != null && begun && !backend.host().processes().isCancelled()) {
          machine.keep(container.name());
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
    if (machine != null && Path.of(place).startsWith(WORKSPACE)) {
      return Path.of(machine.terms().workdir(), place.substring(WORKSPACE.length())).toString();
    }
    return machine != null && Path.of(place).startsWith(HOME)
        ? machine.terms().home() + place.substring(HOME.length())
        : place;
  }

  @Override
  public String doorUrl() {
    return requireNonNull(door, "the spec has no door").url();
  }

  @Override
  public void close() throws IOException {
    try (layout) {
      // A look costs next to nothing, and spares the wait for the engine.
      if (!swept && endedBy == null && machine == null) {
        swept = container.keeper().state().join().filter(Keeper.State::alone).isPresent();
      }
      stop(Exit.Ending.HALTED);
    }
  }
}
