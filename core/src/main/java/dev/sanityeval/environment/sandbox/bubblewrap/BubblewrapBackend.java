package dev.sanityeval.environment.sandbox.bubblewrap;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.domain.trial.Isolation;
import dev.sanityeval.environment.sandbox.HiddenPaths;
import dev.sanityeval.environment.sandbox.HostServices;
import dev.sanityeval.environment.sandbox.Invocation;
import dev.sanityeval.environment.sandbox.Mount;
import dev.sanityeval.environment.sandbox.ResourceLimits;
import dev.sanityeval.environment.sandbox.Sandbox;
import dev.sanityeval.environment.sandbox.SandboxBackend;
import dev.sanityeval.environment.sandbox.SandboxSpec;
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
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Opens sandboxes with one bubblewrap program. */
final class BubblewrapBackend implements SandboxBackend {

  private static final String FIFOS = "/run/sanity/streams";

  private final Path program;
  private final boolean overlays;
  private final HostServices host;
  private final HiddenPaths hiddenPaths;
  private final SystemMounts system;
  private final CpuSets cpuSets;
  private final HostMemory memory = HostMemory.below(Path.of("/"));
  private @Nullable SocatRelay relay;

  /**
   * @param overlays whether {@code --tmp-overlay} works: bubblewrap 0.11, on Linux 5.11
   */
  BubblewrapBackend(
      Path program,
      boolean overlays,
      HostServices host,
      HiddenPaths hiddenPaths,
      SystemMounts system)
      throws IOException {
    this.program = program;
    this.overlays = overlays;
    this.host = host;
    this.hiddenPaths = hiddenPaths;
    this.system = system;
    cpuSets = new CpuSets(host.environment());
  }

  @Override
  public Sandbox open(SandboxSpec spec) throws IOException {
    return new BubblewrapSandbox(spec);
  }

  @Override
  public boolean startsInBackground() {
    return overlays;
  }

  @Override
  public void prepareGatewayAccess() throws IOException {
    relay();
  }

  private synchronized SocatRelay relay() throws IOException {
    if (relay == null) {
      relay = SocatRelay.find(host);
    }
    return relay;
  }

  @Override
  public Isolation isolation(ResourceLimits limits, Isolation.Network network) {
    return new Isolation(
        Isolation.Backend.BWRAP,
        network,
        limits.memoryBytes(),
        limits.pids(),
        cpuSets.size(limits));
  }

  /** A running bubblewrap, whose process 1 is the supervisor. */
  private final class BubblewrapSandbox implements Sandbox, SupervisorShell.Scope {
    /** Holds the copies and the named pipes, and exists only if there are any. */
    private final Path folder = host.scratch().fresh("bubblewrap");

    private final boolean separateStreams;
    private final @Nullable SocatRelay socat;
    private final @Nullable LoopbackRelay hostRelay;
    private final Process process;
    private final ResourceWatchdog watchdog;
    private final SupervisorShell supervisor;
    private boolean ready;
    private boolean relayRunning;

    BubblewrapSandbox(SandboxSpec spec) throws IOException {
      List<Mount> mounts = system.mounts(spec.online());
      mounts.add(new Mount.Bind(spec.workspace(), WORKSPACE, true));
      mounts.add(new Mount.Empty(TMP));
      mounts.add(new Mount.Empty(HOME));
      Path fifos = folder.resolve("fifos");
      separateStreams = spec.separateStreams();
      if (separateStreams) {
        mounts.add(new Mount.Bind(Files.createDirectories(fifos), FIFOS, false));
      }
      for (Mount mount : spec.mounts()) {
        Path copy = folder.resolve("copy-" + mounts.size());
        mounts.add(mount instanceof Mount.Throwaway view && !overlays ? view.copyTo(copy) : mount);
      }
      Path endpoint = spec.gatewaySocket();
      // On the host's network a fixed port would be taken by the next trial.
      hostRelay = endpoint != null && spec.online() ? new LoopbackRelay(endpoint) : null;
      socat = endpoint != null && !spec.online() ? relay() : null;
      if (endpoint != null && socat != null) {
        mounts.add(new Mount.Bind(endpoint, SocatRelay.SOCKET, false));
        mounts.addAll(socat.mounts());
      }
      List<String> command = new ArrayList<>(cpuSets.commandPrefix(spec.limits()));
      command.add(program.toString());
      command.addAll(
          BubblewrapArguments.of(
              spec, hiddenPaths.mask(mounts), system.links(), system.emptyFile()));
      command.addAll(List.of(SystemMounts.SHELL, "-s"));
      process = host.processes().start(command, Map.of());
      watchdog = new ResourceWatchdog(process, spec.limits(), mounts);
      supervisor =
          new SupervisorShell(
              process, host.processes(), this, new HostFifos(fifos, FIFOS, host.processes()));
    }

    @Override
    public void killCommands() {
      process.children().flatMap(ProcessHandle::children).forEach(Processes::kill);
    }

    @Override
    public String sweep() {
      // One system call, so no process can fork its way out of it. Waiting for a subshell reaps
      // the dead, until there is nobody left to signal.
      return "while kill -9 -1 2>/dev/null; do (:); done";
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
      if (!separateStreams && (streams.stdin() != null || !streams.merged())) {
        throw new IllegalArgumentException("the spec does not ask for separate streams");
      }
      awaitReady();
      if (socat != null && (!relayRunning || supervisor.swept())) {
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        if (!supervisor.runOwn(socat.start(!relayRunning), printed)) {
          throw new EnvironmentException(
              FailureKind.SANDBOX_FAILED,
              "The relay to the gateway did not start.",
              printed.toString(UTF_8));
        }
        relayRunning = true;
      }

      long killsBefore = memory.kills();
      Map<String, String> base = SupervisorShell.baseVariables(this, SupervisorShell.SYSTEM_PATH);
      ExitStatus exit = supervisor.run(invocation, WORKSPACE, base, streams);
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
        FileOps.delete(folder);
      }
    }
  }
}
