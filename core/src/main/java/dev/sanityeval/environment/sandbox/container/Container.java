package dev.sanityeval.environment.sandbox.container;

import dev.sanityeval.environment.engine.ContainerEngine;
import dev.sanityeval.environment.engine.ContainerImage;
import dev.sanityeval.environment.engine.EngineClient;
import dev.sanityeval.environment.engine.ImageStore;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.errors.FailureKind;
import dev.sanityeval.support.process.CancelledException;
import dev.sanityeval.support.process.Futures;
import dev.sanityeval.support.process.Pipes;
import dev.sanityeval.support.process.Processes;
import dev.sanityeval.support.process.ShellQuoting;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * One container from its start to its removal. It starts in the background, so whoever opens it
 * ahead of need does not wait.
 */
final class Container {
  private static final int KILLED = 128 + 9;
  private static final Duration TIME_TO_DIE = Duration.ofSeconds(20);

  private final String name;
  private final ContainerEngine engine;
  private final ContainerImage image;
  private final Processes processes;
  private final ContainerReaper reaper;
  private final ImageStore store;
  private final String user;
  private final Future<ContainerInit> init;
  private final Instant created = Instant.now();

  /** Gives the keeper of a container that has just been asked for. */
  interface Start {
    ContainerInit start() throws IOException;
  }

  Container(String name, ContainerBackend backend, ContainerImage image, String user, Start start) {
    this.name = name;
    this.image = image;
    engine = backend.engine();
    processes = backend.host().processes();
    reaper = backend.reaper();
    store = backend.builder().store();
    this.user = user;
    init = Pipes.inBackground("container-start", start::start);
  }

  /**
   * Waits until the container runs.
   *
   * @throws EnvironmentException if it does not start
   */
  ContainerInit init() throws IOException {
    ContainerInit started = Futures.await(init);
    if (!started.awaitReady()) {
      throw failure("could not start a container of image " + image.name(), started.said());
    }
    return started;
  }

  /** Starts a shell script as the user of commands. */
  Process exec(String script) throws IOException {
    return exec(user, script);
  }

  /** A folder in memory takes the mode of one that the image has there, whatever was asked for. */
  void openToAll(List<String> folders) throws IOException {
    briefly("0", "chmod 1777 " + ShellQuoting.join(folders));
  }

  private void briefly(String who, String script) throws IOException {
    Process process = exec(who, script);
    try {
      process.getOutputStream().close();
      process.waitFor(TIME_TO_DIE);
    } catch (InterruptedException e) {
      throw CancelledException.by(e);
    } finally {
      Processes.kill(process);
    }
  }

  Process exec(String who, String script) throws IOException {
    List<String> args = new ArrayList<>(execAs(who, name));
    args.addAll(List.of("/bin/sh", "-c", script));
    return engine.client().start(args);
  }

  static List<String> execAs(String user, String name) {
    // Podman would take two bytes of the input for a wish to detach.
    return List.of("exec", "--interactive", "--detach-keys=", "--user", user, name);
  }

  /**
   * Kills what commands have left. Killing the client of an exec would not, so one more exec does
   * it, and the keeper, which no command can deceive, says when all is gone.
   *
   * @return false if that did not work
   */
  boolean sweep() throws IOException, InterruptedException {
    long deadline = System.nanoTime() + TIME_TO_DIE.toNanos();
    for (int look = 0; System.nanoTime() < deadline; look++) {
      Optional<ContainerInit.State> state = init().state().join();
      if (state.isEmpty() || state.get().alone()) {
        return state.isPresent();
      }
      if (look % 50 == 0) {
        kill();
      } else {
        Thread.sleep(10);
      }
    }
    return false;
  }

  /** Kills the processes of the user of commands. */
  void kill() throws IOException {
    briefly(user, "kill -9 -1");
  }

  /** Saves its files as an image. Null if that fails. */
  @Nullable ContainerImage commit() throws IOException {
    return store.commit(name, image).orElse(null);
  }

  /**
   * Says why the keeper fell silent.
   *
   * @param exposed whether commands could reach the keeper, and so end it in any way
   * @throws EnvironmentException unless a command can have been the cause, as by taking all memory
   */
  void explainSilence(boolean exposed) throws IOException {
    ContainerInit silent = Futures.await(init);
    int code = silent.dismiss();
    // -1: it hangs, as a container does whose memory is full of files.
    if ((!exposed && code != KILLED && code != -1) || wasStoppedByHand()) {
      throw failure("lost the container while it was in use", silent.said());
    }
  }

  private boolean wasStoppedByHand() throws IOException {
    EngineClient.Result events =
        engine
            .client()
            .run(
                "events",
                "--since=" + (created.getEpochSecond() - 60),
                engine.info().podman()
                    ? "--stream=false"
                    : "--until=" + (Instant.now().getEpochSecond() + 1),
                "--filter=container=" + name,
                "--filter=event=kill",
                "--filter=event=pause");
    return !events.succeeded() || !events.out().isBlank();
  }

  /** The engine's fault, with the engine's own cause and fix if it has stopped answering. */
  EnvironmentException failure(String what, String said) throws IOException {
    // A terminal signals our whole process group, and a client may die before we hear of it.
    for (int i = 0; i < 10; i++) {
      processes.pause();
    }
    engine.checkAlive();
    String complaint = EngineClient.errorText(said);
    return new EnvironmentException(
        FailureKind.ENGINE_FAILED,
        "%s %s%s\n%s"
            .formatted(
                engine.title(),
                what,
                complaint.isEmpty() ? "." : ": " + complaint,
                fix(complaint)));
  }

  private static String fix(String complaint) {
    if (complaint.matches("(?i).*(\"/bin/sh\"|`/bin/sh`|the image has no).*")) {
      return "An image needs /bin/sh, mkdir, mkfifo, cat and sleep.";
    }
    if (complaint.matches("(?i).*(source path does not exist|statfs|mounts denied).*")) {
      return ContainerBackend.SHARING_FIX;
    }
    return "Mend that, and run the command again, or resume the run.";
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
      reaper.dismissLater(started);
      return true;
    }
    boolean gone = reaper.removeNow(name);
    return started.dismiss() == 0 || gone;
  }
}
