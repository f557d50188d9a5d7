package dev.sanityeval.environment.sandbox.bubblewrap;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.environment.cache.CondaPlatform;
import dev.sanityeval.environment.sandbox.HiddenPaths;
import dev.sanityeval.environment.sandbox.HostServices;
import dev.sanityeval.environment.sandbox.Invocation;
import dev.sanityeval.environment.sandbox.Mount;
import dev.sanityeval.environment.sandbox.ResourceLimits;
import dev.sanityeval.environment.sandbox.Sandbox;
import dev.sanityeval.environment.sandbox.SandboxBackend;
import dev.sanityeval.environment.sandbox.SandboxSpec;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.errors.FailureKind;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.TempFolders;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Finds a bubblewrap program that works here, by running a command in it. */
public record BubblewrapProbe(HostServices host, HiddenPaths hiddenPaths) {
  private static final ResourceLimits PROBE_LIMITS = new ResourceLimits(256L << 20, 64, null);

  /**
   * The system's bubblewrap; conda-forge's where that one is missing or too old.
   *
   * @throws EnvironmentException with the cause and the fix
   */
  public SandboxBackend find() throws IOException {
    if (!CondaPlatform.name().startsWith("linux")) {
      throw unavailable("bubblewrap runs on Linux only.");
    }
    SystemMounts mounts = new SystemMounts(host.scratch().fresh("system"));
    Optional<Path> system = host.environment().findProgram("bwrap");
    SandboxBackend fallback = null;
    if (system.isPresent()) {
      try {
        return probe(system.get(), true, mounts);
      } catch (EnvironmentException e) {
        if (!e.getMessage().contains("Unknown option")) {
          // A kernel that blocks this bubblewrap blocks any other.
          return probeWithCopies(system.get(), mounts);
        }
        try {
          fallback = probeWithCopies(system.get(), mounts);
        } catch (EnvironmentException _) {
          // conda-forge's may still work.
        }
      }
    }
    try {
      Path ours = host.installHelper("bubblewrap").resolve("bin/bwrap");
      try {
        return probe(ours, true, mounts);
      } catch (EnvironmentException _) {
        return probeWithCopies(ours, mounts);
      }
    } catch (EnvironmentException e) {
      // Ubuntu's AppArmor profile may allow the system's bubblewrap and no other.
      if (fallback == null) {
        throw e;
      }
      return fallback;
    }
  }

  /** Without overlays, each sandbox gets a copy of the caches: slower, and just as private. */
  private SandboxBackend probeWithCopies(Path program, SystemMounts mounts) throws IOException {
    try {
      return probe(program, false, mounts);
    } catch (EnvironmentException e) {
      throw unavailable(
          program + " cannot isolate here. " + e.getMessage() + "\n" + fix(e, program));
    }
  }

  private SandboxBackend probe(Path program, boolean overlays, SystemMounts mounts)
      throws IOException {
    BubblewrapBackend backend = new BubblewrapBackend(program, overlays, host, hiddenPaths, mounts);
    try {
      runTestCommand(backend);
      if (UnprivilegedLauncher.isNeeded(host)) {
        dropRoot(backend);
      }
      // A cgroup counts as delegated only if this process is alone in it.
      backend.endReaper();
      Optional<DelegatedCgroup> cgroup = DelegatedCgroup.take(Path.of("/"), host);
      if (cgroup.isPresent()) {
        backend.limitBy(cgroup.get());
        // A cgroup that does not work is given up here, before a result names it.
        runTestCommand(backend);
      }
      return backend;
    } catch (IOException | RuntimeException e) {
      backend.close();
      throw e;
    }
  }

  private void dropRoot(BubblewrapBackend backend) throws IOException {
    SetuidGuard.create(host.scratch(), hiddenPaths).ifPresent(backend::guardBy);
    try {
      backend.launchBy(UnprivilegedLauncher.create(host));
      runTestCommand(backend);
    } catch (EnvironmentException | IOException e) {
      backend.launchAsRoot(Wording.oneLine(String.valueOf(e.getMessage())));
    }
  }

  private void runTestCommand(SandboxBackend backend) throws IOException {
    try (TempFolders.Folder workspace = host.scratch().folder("probe");
        TempFolders.Folder cache = host.scratch().folder("probe");
        Sandbox sandbox =
            backend.open(
                SandboxSpec.sealed(
                    workspace.path(),
                    List.of(new Mount.Throwaway(cache.path(), "/probe")),
                    PROBE_LIMITS))) {
      ByteArrayOutputStream printed = new ByteArrayOutputStream();
      List<String> command = List.of("/bin/sh", "-c", ": >/probe/file");
      ExitStatus exit = sandbox.run(Invocation.of(command, Duration.ofMinutes(1)), printed);
      if (!exit.succeeded()) {
        throw unavailable("A test command " + exit.describe() + ": " + printed.toString(UTF_8));
      }
    }
  }

  private static String fix(EnvironmentException e, Path program) {
    String printed = e.getMessage();
    if (printed.contains("uid map") || printed.contains("RTM_NEWADDR")) {
      return ("AppArmor keeps it from making user namespaces, as on Ubuntu 24.04. As root, write"
              + " `profile bwrap %s flags=(unconfined) { userns, }` to /etc/apparmor.d/bwrap, then"
              + " run `apparmor_parser -r /etc/apparmor.d/bwrap`.")
          .formatted(program);
    }
    if (printed.contains("execvp " + SystemMounts.SHELL)) {
      return "The temporary folder is mounted noexec. Set TMPDIR to a folder that is not.";
    }
    return "It needs unprivileged user namespaces. As root, set the sysctls"
        + " user.max_user_namespaces above 0 and, where it exists, kernel.unprivileged_userns_clone"
        + " to 1. In a container, allow them in its seccomp and AppArmor profiles and unmask /proc.";
  }

  private static EnvironmentException unavailable(String why) {
    return new EnvironmentException(FailureKind.SANDBOX_FAILED, why);
  }
}
