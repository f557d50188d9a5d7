package dev.sanityeval.environment.sandbox.unconfined;

import static java.util.Objects.requireNonNull;

import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.domain.trial.Isolation;
import dev.sanityeval.environment.disk.DiskFootprint;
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
import dev.sanityeval.environment.sandbox.shared.QuotaSandbox;
import dev.sanityeval.environment.sandbox.shared.SupervisorShell;
import dev.sanityeval.support.io.FileOps;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * {@code --no-sandbox}: the same folders, cleared environment, and limits on time, output and disk
 * as a sandbox, but no isolation.
 */
public record UnconfinedBackend(HostServices host) implements SandboxBackend {

  @Override
  public Sandbox open(SandboxSpec spec) throws IOException {
    UnconfinedSandbox sandbox = new UnconfinedSandbox(host, spec);
    try {
      sandbox.setUp();
      return new QuotaSandbox(sandbox, spec, sandbox, host.disks());
    } catch (IOException | RuntimeException e) {
      sandbox.close();
      throw e;
    }
  }

  @Override
  public Isolation isolation(ResourceLimits limits, Isolation.Network network) {
    return new Isolation(
        Isolation.Backend.NONE, Isolation.Network.HOST, null, null, null, limits.diskBytes(), null);
  }

  private static final class UnconfinedSandbox implements Sandbox, DiskFootprint {
    private final SandboxSpec spec;
    private final Path root;
    private final String path;
    private final SupervisorShell supervisor;
    private final OrphanProcesses orphans;
    private final @Nullable LoopbackRelay relay;

    UnconfinedSandbox(HostServices host, SandboxSpec spec) throws IOException {
      this.spec = spec;
      root = host.scratch().fresh("unconfined");
      path = host.environment().get("PATH").orElse(SupervisorShell.SYSTEM_PATH);
      Path endpoint = spec.gatewaySocket();
      relay = endpoint == null ? null : new LoopbackRelay(endpoint);
      orphans = OrphanProcesses.startSupervisor(host);
      HostFifos fifos = new HostFifos(root, root.toString(), host.processes());
      supervisor = new SupervisorShell(orphans.supervisor(), host.processes(), orphans, fifos);
    }

    void setUp() throws IOException {
      Files.createDirectories(Path.of(locate(TMP)));
      List<Mount> mounts = new ArrayList<>(spec.mounts());
      mounts.sort(Comparator.comparing(Mount::target));
      for (Mount mount : mounts) {
        Path at = Path.of(locate(mount.target()));
        switch (mount) {
          case Mount.Bind bind when !bind.source().toString().equals(bind.target()) ->
              link(at, bind);
          case Mount.Throwaway view -> FileOps.copy(view.source(), at);
          case Mount.Empty _ -> Files.createDirectories(at);
          case Mount.Bind _, Mount.Mask _, Mount.Root _ -> {}
        }
      }
      Files.createDirectories(FileOps.real(Path.of(locate(HOME))));
      supervisor.awaitReady();
    }

    private static void link(Path at, Mount.Bind bind) throws IOException {
      // A path inside an earlier share is there already.
      if (!Files.exists(at)) {
        Files.createDirectories(requireNonNull(at.getParent()));
        Files.createSymbolicLink(at, bind.source());
      }
    }

    @Override
    public ExitStatus run(Invocation invocation, Streams streams) throws IOException {
      return supervisor.run(
          invocation, locate(WORKSPACE), SupervisorShell.baseVariables(this, path), streams);
    }

    @Override
    public void endProcesses() throws IOException {
      supervisor.endProcesses();
    }

    @Override
    public List<Path> folders() {
      return List.of(root);
    }

    @Override
    public List<Path> processes() {
      return orphans.folders();
    }

    @Override
    public boolean kill() {
      orphans.killCommands();
      return true;
    }

    @Override
    public String locate(String place) {
      return Path.of(place).startsWith(WORKSPACE)
          ? spec.workspace() + place.substring(WORKSPACE.length())
          : root + place;
    }

    @Override
    public String gatewayUrl() {
      return requireNonNull(relay, "the spec has no gateway").url();
    }

    @Override
    public void close() throws IOException {
      try (relay) {
        orphans.killCommands();
        supervisor.close();
        FileOps.delete(root);
      }
    }
  }
}
