package dev.sanityeval.environment.sandbox.container;

import dev.sanityeval.environment.engine.ContainerEngine;
import dev.sanityeval.environment.engine.ContainerImage;
import dev.sanityeval.environment.engine.EngineClient;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.errors.FailureKind;
import dev.sanityeval.support.process.CancelledException;
import dev.sanityeval.support.process.Futures;
import dev.sanityeval.support.process.Pipes;
import dev.sanityeval.support.process.Processes;
import dev.sanityeval.support.process.ShellQuoting;
import dev.sanityeval.support.process.Ticker;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * One container from its start to its removal. It starts in the background, so whoever opens it
 * ahead of need does not wait.
 */
final class Container {
  private static final int KILLED = 128 + 9;
  private static final Duration KILL_TIMEOUT = Duration.ofSeconds(20);

  private final String name;
  private final ContainerBackend backend;
  private final ContainerEngine engine;
  private final ContainerImage image;

  private final String user;
  private final Future<ContainerInit> init;
  private final Instant created = Instant.now();

  Container(
      String name,
      ContainerBackend backend,
      ContainerImage image,
      String user,
      Callable<ContainerInit> start) {
    this.name = name;
    this.image = image;
    engine = backend.engine();
    this.backend = backend;
    this.user = user;
    init = Pipes.inBackground("container-start", start);
  }

  /**
   * Waits until the container runs.
   *
   * @throws EnvironmentException if it does not start
   */
  ContainerInit init() throws IOException {
    ContainerInit started = Futures.await(init);
    if (!started.awaitReady()) {
      throw failure("could not start a container of image " + image.name(), started.log());
    }
    return started;
  }

  String name() {
    return name;
  }

  /** Starts a shell script as the user of commands. */
  Process exec(String script) throws IOException {
    return exec(user, script);
  }

  /** A tmpfs takes the mode of the image's folder at that path, whatever its options say. */
  void openToAll(List<String> folders) throws IOException {
    execAndWait("0", "chmod 1777 " + ShellQuoting.join(folders));
  }

  private void execAndWait(String asUser, String script) throws IOException {
    Process process = exec(asUser, script);
    try {
      process.getOutputStream().close();
      var _ = Ticker.SYSTEM.await(KILL_TIMEOUT, process::waitFor);
    } catch (InterruptedException e) {
      throw CancelledException.by(e);
    } finally {
      Processes.kill(process);
    }
  }

  Process exec(String asUser, String script) throws IOException {
    List<String> args = new ArrayList<>(execAs(asUser, name));
    args.addAll(List.of("/bin/sh", "-c", script));
    return engine.client().start(args);
  }

  static List<String> execAs(String user, String name) {
    // Podman would take two bytes of the input for the detach keys.
    return List.of("exec", "--interactive", "--detach-keys=", "--user", user, name);
  }

  /**
   * Kills what commands have left. Killing the client of an exec would not, so one more exec does
   * it, and the init process, whose answer no command can forge, says when all is gone.
   *
   * @return false if that did not work
   */
  boolean sweep() throws IOException, InterruptedException {
    long deadline = Ticker.SYSTEM.nanos() + KILL_TIMEOUT.toNanos();
    for (int poll = 0; Ticker.SYSTEM.nanos() < deadline; poll++) {
      Optional<ContainerInit.State> state = init().state().join();
      if (state.isEmpty() || state.get().alone()) {
        return state.isPresent();
      }
      if (poll % 50 == 0) {
        kill();
      } else {
        Thread.sleep(10);
      }
    }
    return false;
  }

  /** Kills the processes of the user of commands. */
  void kill() throws IOException {
    execAndWait(user, "kill -9 -1");
  }

  boolean hasChangedFiles(List<String> mountPoints) throws IOException {
    return ContainerChanges.anyIn(engine.client(), name, mountPoints);
  }

  /** Saves its files as an image. Null if that fails. */
  @Nullable ContainerImage commit() throws IOException {
    return backend.builder().store().commit(name, image).orElse(null);
  }

  /**
   * Checks why the init process stopped answering.
   *
   * @param exposed whether commands could reach the init process, and so end it in any way
   * @throws EnvironmentException unless a command can have been the cause, as by taking all memory
   */
  void checkWhyInitStopped(boolean exposed) throws IOException {
    ContainerInit stopped = Futures.await(init);
    int code = stopped.shutDown();
    // -1: it hangs, as a container does whose memory is full of files.
    if ((!exposed && code != KILLED && code != -1) || wasStoppedByHand()) {
      throw failure("lost the container while it was in use", stopped.log());
    }
  }

  private boolean wasStoppedByHand() throws IOException {
    String since = "--since=" + (created.getEpochSecond() - 60);
    String until =
        engine.info().podman()
            ? "--stream=false"
            : "--until=" + (Instant.now().getEpochSecond() + 1);
    String ours = "--filter=container=" + name;
    EngineClient.Result events =
        engine
            .client()
            .run("events", since, until, ours, "--filter=event=kill", "--filter=event=pause");
    return !events.succeeded() || !events.out().isBlank();
  }

  /** An engine failure, with the engine's own cause and fix if it has stopped answering. */
  EnvironmentException failure(String what, String printed) throws IOException {
    // A terminal signals our whole process group, and a client may die before we get the signal.
    for (int i = 0; i < 10; i++) {
      backend.host().processes().pause();
    }
    engine.checkAlive();
    String errorText = EngineClient.errorText(printed);
    String cause = errorText.isEmpty() ? "." : ": " + errorText;
    return new EnvironmentException(
        FailureKind.ENGINE_FAILED,
        "%s %s%s\n%s".formatted(engine.title(), what, cause, fix(errorText)));
  }

  private static String fix(String errorText) {
    if (errorText.matches("(?i).*(\"/bin/sh\"|`/bin/sh`|the image has no).*")) {
      return "An image needs /bin/sh, mkdir, mkfifo, cat and sleep.";
    }
    if (errorText.matches("(?i).*(source path does not exist|statfs|mounts denied).*")) {
      return ContainerBackend.SHARING_FIX;
    }
    return "Fix that, and run the command again, or resume the run.";
  }

  /**
   * Returns once no process of a command is left; the engine removes the rest meanwhile.
   *
   * @return false if that is not certain
   */
  boolean end(boolean swept) throws IOException {
    ContainerInit started;
    try {
      started = Futures.await(init);
    } catch (IOException | CancelledException _) {
      return true;
    }
    if (swept) {
      backend.reaper().shutDownLater(started);
      return true;
    }
    boolean gone = backend.reaper().removeNow(name);
    return started.shutDown() == 0 || gone;
  }
}
