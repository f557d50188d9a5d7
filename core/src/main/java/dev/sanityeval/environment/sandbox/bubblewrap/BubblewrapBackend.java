package dev.sanityeval.environment.sandbox.bubblewrap;

import dev.sanityeval.domain.trial.Isolation;
import dev.sanityeval.environment.sandbox.HiddenPaths;
import dev.sanityeval.environment.sandbox.HostServices;
import dev.sanityeval.environment.sandbox.Mount;
import dev.sanityeval.environment.sandbox.ResourceLimits;
import dev.sanityeval.environment.sandbox.Sandbox;
import dev.sanityeval.environment.sandbox.SandboxBackend;
import dev.sanityeval.environment.sandbox.SandboxSpec;
import dev.sanityeval.environment.sandbox.shared.LoopbackRelay;
import dev.sanityeval.environment.sandbox.shared.SocatRelay;
import dev.sanityeval.support.io.FileOps;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Opens sandboxes with one bubblewrap program. */
final class BubblewrapBackend implements SandboxBackend {

  /**
   * A bubblewrap program and what it can do.
   *
   * @param overlays whether {@code --tmp-overlay} works: bubblewrap 0.11, on Linux 5.11
   */
  record Program(Path path, boolean overlays) {}

  private final Program program;
  private final HostServices host;
  private final HiddenPaths hiddenPaths;
  private final SystemMounts system;
  private final CpuSets cpuSets;
  private final HostMemory memory = HostMemory.below(Path.of("/"));
  private @Nullable SocatRelay relay;

  BubblewrapBackend(
      Program program, HostServices host, HiddenPaths hiddenPaths, SystemMounts system)
      throws IOException {
    this.program = program;
    this.host = host;
    this.hiddenPaths = hiddenPaths;
    this.system = system;
    cpuSets = new CpuSets(host.environment());
  }

  @Override
  public Sandbox open(SandboxSpec spec) throws IOException {
    Path copies = host.scratch().fresh("copies");
    Path fifos = Files.createDirectory(host.scratch().fresh("fifos"));
    List<Mount> mounts = system.mounts(spec.online());
    mounts.add(new Mount.Bind(spec.workspace(), Sandbox.WORKSPACE, true));
    mounts.add(new Mount.Empty(Sandbox.TMP));
    mounts.add(new Mount.Empty(Sandbox.HOME));
    mounts.add(new Mount.Bind(fifos, BubblewrapSandbox.FIFOS, false));
    for (Mount mount : spec.mounts()) {
      if (mount instanceof Mount.Throwaway(Path source, String target) && !program.overlays()) {
        Path copy = copies.resolve(Integer.toString(mounts.size()));
        FileOps.copy(source, copy);
        mounts.add(new Mount.Bind(copy, target, true));
      } else {
        mounts.add(mount);
      }
    }
    Path endpoint = spec.gatewaySocket();
    SocatRelay gatewayRelay = null;
    // On the host's network a fixed port would be taken by the next trial.
    LoopbackRelay hostRelay =
        endpoint != null && spec.online() ? new LoopbackRelay(endpoint) : null;
    if (endpoint != null && hostRelay == null) {
      gatewayRelay = relay();
      mounts.add(new Mount.Bind(endpoint, SocatRelay.SOCKET, false));
      mounts.addAll(gatewayRelay.mounts());
    }
    List<String> command = new ArrayList<>(cpuSets.commandPrefix(spec.limits()));
    command.add(program.path().toString());
    command.addAll(
        BubblewrapArguments.of(spec, hiddenPaths.mask(mounts), system.links(), system.emptyFile()));
    command.addAll(List.of(SystemMounts.SHELL, "-s"));

    Process process = host.processes().start(command, Map.of());
    ResourceWatchdog watchdog = new ResourceWatchdog(process, spec.limits(), mounts);
    return new BubblewrapSandbox(
        process, host.processes(), watchdog, memory, gatewayRelay, hostRelay, copies, fifos);
  }

  @Override
  public boolean startsInBackground() {
    return program.overlays();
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
}
