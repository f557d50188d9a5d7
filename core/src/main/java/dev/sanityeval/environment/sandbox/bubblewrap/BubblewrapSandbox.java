package dev.sanityeval.environment.sandbox.bubblewrap;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.environment.sandbox.Invocation;
import dev.sanityeval.environment.sandbox.Sandbox;
import dev.sanityeval.environment.sandbox.Streams;
import dev.sanityeval.environment.sandbox.shared.HostFifos;
import dev.sanityeval.environment.sandbox.shared.LoopbackRelay;
import dev.sanityeval.environment.sandbox.shared.SocatRelay;
import dev.sanityeval.environment.sandbox.shared.SupervisorShell;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.errors.FailureKind;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.process.Processes;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** A running bubblewrap, whose process 1 is the supervisor. */
final class BubblewrapSandbox implements Sandbox {

  static final String FIFOS = "/run/sanity/streams";

  private final SupervisorShell supervisor;
  private final ResourceWatchdog watchdog;
  private final @Nullable SocatRelay relay;
  private final @Nullable LoopbackRelay hostRelay;
  private final HostMemory memory;
  private final Path copies;
  private final Path fifos;
  private boolean ready;
  private boolean relayRunning;

  /**
   * @param copies a folder that may not exist; it and {@code fifos} are deleted on close
   */
  BubblewrapSandbox(
      Process process,
      Processes processes,
      ResourceWatchdog watchdog,
      HostMemory memory,
      @Nullable SocatRelay relay,
      @Nullable LoopbackRelay hostRelay,
      Path copies,
      Path fifos) {
    this.hostRelay = hostRelay;
    this.watchdog = watchdog;
    this.relay = relay;
    this.memory = memory;
    this.copies = copies;
    this.fifos = fifos;
    supervisor =
        new SupervisorShell(
            process,
            processes,
            new SupervisorShell.Scope() {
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
            },
            new HostFifos(fifos, FIFOS, processes));
  }

  private void awaitReady() throws IOException {
    if (!ready) {
      supervisor.awaitReady();
      watchdog.start(supervisor::breached);
      ready = true;
    }
  }

  @Override
  public ExitStatus run(Invocation invocation, Streams streams) throws IOException {
    awaitReady();
    if (relay != null && (!relayRunning || supervisor.swept())) {
      ByteArrayOutputStream printed = new ByteArrayOutputStream();
      if (!supervisor.runOwn(relay.start(!relayRunning), printed)) {
        throw new EnvironmentException(
            FailureKind.SANDBOX_FAILED,
            "The relay to the gateway did not start.",
            printed.toString(UTF_8));
      }
      relayRunning = true;
    }

    long killsBefore = memory.kills();
    ExitStatus exit =
        supervisor.run(
            invocation,
            WORKSPACE,
            SupervisorShell.baseVariables(this, SupervisorShell.SYSTEM_PATH),
            streams);
    boolean hostOutOfMemory =
        exit.reason() == ExitStatus.Reason.EXITED
            && exit.code() != 0
            && memory.ranOutThroughOthers(killsBefore, watchdog.peakBytes());
    return hostOutOfMemory
        ? new ExitStatus(ExitStatus.Reason.HOST_OUT_OF_MEMORY, exit.code(), exit.elapsed())
        : exit;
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
  public String gatewayUrl() {
    return hostRelay == null ? SocatRelay.URL : hostRelay.url();
  }

  @Override
  public void close() throws IOException {
    try (hostRelay) {
      supervisor.close();
      watchdog.stop();
      FileOps.delete(copies);
      FileOps.delete(fifos);
    }
  }
}
