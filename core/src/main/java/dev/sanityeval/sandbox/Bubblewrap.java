package dev.sanityeval.sandbox;

import dev.sanityeval.problem.Wording;
import dev.sanityeval.storage.Trees;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Opens sandboxes with one bubblewrap program. */
final class Bubblewrap implements Backend {
  static final String DOOR = "/run/sanity/door.sock";

  /**
   * A bubblewrap program and what it can do.
   *
   * @param overlays whether {@code --tmp-overlay} works: bubblewrap 0.11, on Linux 5.11
   */
  record Program(Path path, boolean overlays) {}

  private final Program program;
  private final Host host;
  private final Wall wall;
  private final SystemView system;
  private final CpuSets cpuSets;
  private @Nullable Relay relay;

  Bubblewrap(Program program, Host host, Wall wall, SystemView system) {
    this.program = program;
    this.host = host;
    this.wall = wall;
    this.system = system;
    cpuSets = new CpuSets(host.environment());
  }

  @Override
  public Sandbox open(SandboxSpec spec) throws IOException {
    Path copies = host.scratch().fresh("copies");
    List<Mount> mounts = system.mounts(spec.online());
    mounts.add(new Mount.Bind(spec.workspace(), Sandbox.WORKSPACE, true));
    mounts.add(new Mount.Empty(Sandbox.TMP));
    mounts.add(new Mount.Empty(Sandbox.HOME));
    for (Mount mount : spec.mounts()) {
      if (mount instanceof Mount.Throwaway(Path source, String target) && !program.overlays()) {
        Path copy = copies.resolve(Integer.toString(mounts.size()));
        Trees.copy(source, copy);
        mounts.add(new Mount.Bind(copy, target, true));
      } else {
        mounts.add(mount);
      }
    }
    Path door = spec.door();
    Relay doorRelay = null;
    // On the host's network a fixed port would be taken by the next trial.
    LoopbackRelay hostRelay = door != null && spec.online() ? new LoopbackRelay(door) : null;
    if (door != null && hostRelay == null) {
      doorRelay = relay();
      mounts.add(new Mount.Bind(door, DOOR, false));
      mounts.addAll(doorRelay.mounts());
    }
    List<String> command = new ArrayList<>(cpuSets.commandPrefix(spec.limits()));
    command.add(program.path().toString());
    command.addAll(
        BubblewrapArguments.of(spec, wall.mask(mounts), system.links(), system.emptyFile()));
    command.addAll(List.of(SystemView.SHELL, "-s"));

    Process process = host.processes().start(command, Map.of());
    Watchdog watchdog = new Watchdog(process, spec.limits(), mounts);
    return new BubblewrapSandbox(process, host.processes(), watchdog, doorRelay, hostRelay, copies);
  }

  @Override
  public boolean startsInBackground() {
    return program.overlays();
  }

  @Override
  public void prepareDoors() throws IOException {
    relay();
  }

  private synchronized Relay relay() throws IOException {
    if (relay == null) {
      relay = Relay.find(host);
    }
    return relay;
  }

  @Override
  public Isolation isolation(Limits limits, Isolation.Network network) {
    return new Isolation(
        "bwrap",
        Wording.nameOf(network),
        limits.memoryBytes(),
        limits.pids(),
        cpuSets.size(limits));
  }
}
