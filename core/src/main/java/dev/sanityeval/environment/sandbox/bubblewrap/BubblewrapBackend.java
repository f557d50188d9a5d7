package dev.sanityeval.environment.sandbox.bubblewrap;

import dev.sanityeval.domain.trial.Isolation;
import dev.sanityeval.environment.sandbox.HiddenPaths;
import dev.sanityeval.environment.sandbox.HostServices;
import dev.sanityeval.environment.sandbox.Mount;
import dev.sanityeval.environment.sandbox.ResourceLimits;
import dev.sanityeval.environment.sandbox.Sandbox;
import dev.sanityeval.environment.sandbox.SandboxBackend;
import dev.sanityeval.environment.sandbox.SandboxSpec;
import dev.sanityeval.environment.sandbox.shared.QuotaSandbox;
import dev.sanityeval.environment.sandbox.shared.SocatRelay;
import dev.sanityeval.support.errors.Wording;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Opens sandboxes with one bubblewrap program. */
final class BubblewrapBackend implements SandboxBackend {

  private final Path program;
  private final boolean overlays;
  private final HostServices host;
  private final HiddenPaths hiddenPaths;
  private final SystemMounts system;
  private final CpuSets cpuSets;
  private final HostMemory hostMemory = HostMemory.below(Path.of("/"));
  private @Nullable SocatRelay relay;
  private @Nullable UnprivilegedLauncher launcher;
  private @Nullable String whyRoot;
  private @Nullable SetuidGuard setuidGuard;
  private @Nullable DelegatedCgroup cgroups;
  private @Nullable BubblewrapReaper reaper;
  private volatile boolean cgroupsFailed;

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

  /** Call it before trials start. The back end closes the cgroup. */
  void limitBy(DelegatedCgroup delegated) {
    cgroups = delegated;
  }

  /** Call it before trials start. The back end closes the launcher. */
  void launchBy(UnprivilegedLauncher unprivileged) {
    launcher = unprivileged;
  }

  /** Call it before trials start. */
  void guardBy(SetuidGuard guard) {
    setuidGuard = guard;
  }

  /** Goes back to starting sandboxes as the caller, who is root. */
  void launchAsRoot(String why) throws IOException {
    try (UnprivilegedLauncher _ = launcher) {
      launcher = null;
      whyRoot = why;
    }
  }

  @Override
  public Optional<String> whyRoot() {
    return Optional.ofNullable(whyRoot);
  }

  @Override
  public Sandbox open(SandboxSpec spec) throws IOException {
    BubblewrapSandbox sandbox =
        new BubblewrapSandbox(this, host, spec, system.mounts(spec.online()), overlays);
    return new QuotaSandbox(sandbox, spec, sandbox, host.disks());
  }

  @Override
  public void close() throws IOException {
    try (DelegatedCgroup _ = cgroups;
        UnprivilegedLauncher _ = launcher) {
      cgroups = null;
      launcher = null;
      endReaper();
    }
  }

  private synchronized BubblewrapReaper reaper() throws IOException {
    if (reaper == null) {
      reaper = BubblewrapReaper.start();
    }
    return reaper;
  }

  /** Call it while no sandbox is open. The next one starts another reaper. */
  synchronized void endReaper() {
    if (reaper != null) {
      reaper.close();
      reaper = null;
    }
  }

  @Override
  public boolean startsInBackground() {
    return overlays;
  }

  @Override
  public void prepareGatewayAccess() throws IOException {
    relay();
  }

  synchronized SocatRelay relay() throws IOException {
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
        cpuSets.size(limits),
        limits.diskBytes(),
        cgroups == null || cgroupsFailed ? Isolation.Enforcer.POLLING : Isolation.Enforcer.CGROUP);
  }

  /** Null if there is no delegated cgroup, or it has failed. */
  @Nullable SandboxCgroup enterCgroup(SandboxProcesses sandbox, ResourceLimits limits) {
    DelegatedCgroup delegated = cgroups;
    if (delegated == null || cgroupsFailed || sandbox.init().isEmpty()) {
      return null;
    }
    try {
      return delegated.enter(sandbox.init().get().pid(), limits);
    } catch (IOException e) {
      cgroupsFailed = true;
      host.notices()
          .warn("The delegated cgroup failed, so limits are polled: " + Wording.describe(e));
      return null;
    }
  }

  record Started(Process process, UnprivilegedLauncher.@Nullable Launch launch) {}

  /** Starts bubblewrap with a shell that reads its stdin. */
  Started start(SandboxSpec spec, List<Mount> mounts) throws IOException {
    List<String> command = new ArrayList<>(cpuSets.commandPrefix(spec.limits()));
    List<Mount> masked = hiddenPaths.mask(mounts);
    UnprivilegedLauncher.Launch launch =
        launcher == null
            ? null
            : launcher.prepare(program, mounts, system, spec.gatewaySocket()).orElse(null);
    if (launch == null) {
      command.add(program.toString());
      command.addAll(BubblewrapArguments.of(spec, masked, system.links(), system.emptyFile()));
    } else {
      command.addAll(launch.command());
      List<Mount> moved = masked.stream().map(launch::relocate).toList();
      Path emptyFile = launch.locate(system.emptyFile());
      command.addAll(BubblewrapArguments.of(spec, moved, system.links(), emptyFile));
    }
    if (setuidGuard != null) {
      setuidGuard.addTo(command, spec);
    }
    command.addAll(reaper().arguments());
    // Java can pass no descriptor but the standard three.
    command.addAll(0, List.of("/bin/sh", "-c", "exec \"$@\" 7>&1", "sh"));
    command.addAll(List.of("--json-status-fd", "7", SystemMounts.SHELL, "-s"));
    Process process = host.processes().start(command, Map.of());
    if (launch != null) {
      launch.shareOutputOf(process);
    }
    return new Started(process, launch);
  }

  HostMemory hostMemory() {
    return hostMemory;
  }

  @Override
  public boolean hides(Path path) {
    return hiddenPaths.hides(path);
  }
}
