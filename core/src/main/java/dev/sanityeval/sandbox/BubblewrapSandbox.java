package dev.sanityeval.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.problem.EnvironmentException;
import dev.sanityeval.process.Processes;
import dev.sanityeval.storage.Trees;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** A running bubblewrap, whose process 1 is the supervisor. */
final class BubblewrapSandbox implements Sandbox {

  private final Supervisor supervisor;
  private final Watchdog watchdog;
  private final @Nullable Relay relay;
  private final @Nullable LoopbackRelay hostRelay;
  private final Path copies;
  private boolean ready;
  private boolean relayRunning;

  /**
   * @param copies a folder, which may not exist, to delete on close
   */
  BubblewrapSandbox(
      Process process,
      Processes processes,
      Watchdog watchdog,
      @Nullable Relay relay,
      @Nullable LoopbackRelay hostRelay,
      Path copies) {
    this.hostRelay = hostRelay;
    this.watchdog = watchdog;
    this.relay = relay;
    this.copies = copies;
    supervisor =
        new Supervisor(
            process,
            processes,
            new Supervisor.Scope() {
              @Override
              public void killCommands() {
                process.children().flatMap(ProcessHandle::children).forEach(Processes::kill);
              }

              @Override
              public String sweep() {
                // One system call, so no process can fork its way out of it. Waiting for a
                // subshell reaps the dead, until there is nobody left to signal.
                return "while kill -9 -1 2>/dev/null; do (:); done";
              }
            });
  }

  private void awaitReady() throws IOException {
    if (!ready) {
      supervisor.awaitReady();
      watchdog.start(supervisor::breached);
      ready = true;
    }
  }

  @Override
  public Exit run(Invocation invocation, OutputStream output) throws IOException {
    awaitReady();
    if (relay != null && (!relayRunning || supervisor.swept())) {
      ByteArrayOutputStream said = new ByteArrayOutputStream();
      if (!supervisor.runOwn(relay.start(!relayRunning), said)) {
        throw new EnvironmentException(
            "sandbox_failed", "The relay to the gateway did not start.", said.toString(UTF_8));
      }
      relayRunning = true;
    }
    HostMemory memory = HostMemory.below(Path.of("/"));
    long killsBefore = memory.kills();
    Exit exit =
        supervisor.run(
            invocation, WORKSPACE, Supervisor.baseVariables(this, SystemView.PATH), output);
    boolean starved =
        exit.ending() == Exit.Ending.EXITED
            && exit.code() != 0
            && memory.ranOutThroughOthers(killsBefore, watchdog.peakBytes());
    return starved ? new Exit(Exit.Ending.HOST_OUT_OF_MEMORY, exit.code(), exit.elapsed()) : exit;
  }

  @Override
  public void endProcesses() throws IOException {
    awaitReady();
    supervisor.endProcesses();
  }

  @Override
  public String locate(String place) {
    return place;
  }

  @Override
  public String doorUrl() {
    return hostRelay == null ? Relay.URL : hostRelay.url();
  }

  @Override
  public void close() throws IOException {
    try (hostRelay) {
      supervisor.close();
      watchdog.stop();
      Trees.delete(copies);
    }
  }
}
