package dev.sanityeval.environment.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.environment.cache.CondaPlatform;
import dev.sanityeval.environment.engine.ContainerEngine;
import dev.sanityeval.support.config.SandboxKind;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.errors.FailureKind;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.TempFolders;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds a back end that works, by trying it. It never settles for less than was asked. */
public final class SandboxBackends {
  private static final ResourceLimits PROBE_LIMITS = new ResourceLimits(256L << 20, 64, null);

  private final HostServices host;
  private final HiddenPaths hiddenPaths;

  public SandboxBackends(HostServices host, HiddenPaths hiddenPaths) {
    this.host = host;
    this.hiddenPaths = hiddenPaths;
  }

  /**
   * The back end of that kind; for {@code AUTO}, the first that works.
   *
   * @throws EnvironmentException with the cause and the fix for each that was tried
   */
  public SandboxBackend of(SandboxKind kind) throws IOException {
    return first(
        kind == SandboxKind.AUTO
            ? List.of(SandboxKind.BWRAP, SandboxKind.DOCKER, SandboxKind.PODMAN)
            : List.of(kind));
  }

  /** As {@link #of}, among these kinds. */
  public SandboxBackend first(List<SandboxKind> kinds) throws IOException {
    Map<String, EnvironmentException> faults = new LinkedHashMap<>();
    for (SandboxKind kind : kinds) {
      try {
        SandboxBackend backend = kind.isEngine() ? containers(kind) : bubblewrap();
        faults.forEach((name, fault) -> host.notices().detail(name + ": " + fault.getMessage()));
        if (!faults.isEmpty() && kinds.contains(SandboxKind.BWRAP)) {
          host.notices()
              .info(
                  "Using --sandbox %s, since bubblewrap does not work here (-v says why)"
                      .formatted(Wording.nameOf(kind)));
        }
        return backend;
      } catch (EnvironmentException e) {
        faults.put(Wording.nameOf(kind), e);
      }
    }
    EnvironmentException first = faults.values().iterator().next();
    StringBuilder all = new StringBuilder("No sandbox works here. These were tried:");
    faults.forEach((name, fault) ->
        all.append("\n  " + name + ": " + fault.getMessage().replace("\n", "\n    ")));
    throw new EnvironmentException(
        first.kind(),
        (faults.size() == 1 ? first.getMessage() : all)
            + "\nNothing was run. --no-sandbox runs with no isolation, and the results say so.",
        first.log());
  }

  /**
   * An engine that answers. Whether it runs an image shows when that image is first used.
   *
   * @throws EnvironmentException with the cause and the fix
   */
  public ContainerBackend containers(SandboxKind kind) throws IOException {
    ContainerBackend containers = untouched(kind);
    ContainerEngine engine = containers.engine();
    containers.reaper().removeAbandoned();
    List<String> unlimited =
        Stream.of("memory", "pids", "cpu")
            .filter(name -> !engine.facts().controllers().contains(name))
            .toList();
    if (!unlimited.isEmpty()) {
      host.notices()
          .warn(
              "%s cannot limit %s here, and the results say so. A rootless engine needs cgroup v2 with these controllers delegated"
                  .formatted(engine.title(), String.join(", ", unlimited)));
    }
    return containers;
  }

  /** As {@link #containers}, but it leaves what earlier runs have abandoned. */
  public ContainerBackend untouched(SandboxKind kind) throws IOException {
    return new ContainerBackend(
        ContainerEngine.connect(kind, host.environment(), host.processes(), host.notices()),
        host,
        hiddenPaths);
  }

  /** No confinement at all, for a user who asks for that. */
  public SandboxBackend unconfined() {
    return new UnconfinedBackend(host);
  }

  /**
   * The system's bubblewrap; conda-forge's where that one is missing or too old.
   *
   * @throws EnvironmentException with the cause and the fix
   */
  public SandboxBackend bubblewrap() throws IOException {
    if (!CondaPlatform.name().startsWith("linux")) {
      throw unavailable("bubblewrap runs on Linux only.");
    }
    SystemMounts view = new SystemMounts(host.scratch().fresh("system"));
    Optional<Path> system = host.environment().findProgram("bwrap");
    SandboxBackend fallback = null;
    if (system.isPresent()) {
      try {
        return probe(new BubblewrapBackend.Program(system.get(), true), view);
      } catch (EnvironmentException e) {
        if (!isTooOld(e)) {
          // A kernel that blocks this bubblewrap blocks any other.
          return probeWithCopies(system.get(), view);
        }
        fallback = tryWithCopies(system.get(), view);
      }
    }
    try {
      Path ours = host.installHelper("bubblewrap").resolve("bin/bwrap");
      try {
        return probe(new BubblewrapBackend.Program(ours, true), view);
      } catch (EnvironmentException _) {
        return probeWithCopies(ours, view);
      }
    } catch (EnvironmentException e) {
      // Ubuntu's AppArmor profile may admit the system's bubblewrap and no other.
      if (fallback == null) {
        throw e;
      }
      return fallback;
    }
  }

  private static boolean isTooOld(EnvironmentException e) {
    return e.getMessage().contains("Unknown option");
  }

  private @Nullable SandboxBackend tryWithCopies(Path program, SystemMounts view)
      throws IOException {
    try {
      return probeWithCopies(program, view);
    } catch (EnvironmentException _) {
      return null;
    }
  }

  /** Without overlays, each sandbox gets a copy of the caches: slower, and just as private. */
  private SandboxBackend probeWithCopies(Path program, SystemMounts view) throws IOException {
    try {
      return probe(new BubblewrapBackend.Program(program, false), view);
    } catch (EnvironmentException e) {
      throw unavailable(
          program + " cannot isolate here. " + e.getMessage() + "\n" + fix(e, program));
    }
  }

  private SandboxBackend probe(BubblewrapBackend.Program program, SystemMounts view)
      throws IOException {
    SandboxBackend backend = new BubblewrapBackend(program, host, hiddenPaths, view);
    try (TempFolders.Folder workspace = host.scratch().folder("probe");
        TempFolders.Folder cache = host.scratch().folder("probe");
        Sandbox sandbox =
            backend.open(
                SandboxSpec.sealed(
                    workspace.path(),
                    List.of(new Mount.Throwaway(cache.path(), "/probe")),
                    PROBE_LIMITS))) {
      ByteArrayOutputStream said = new ByteArrayOutputStream();
      ExitStatus exit =
          sandbox.run(
              Invocation.of(List.of("/bin/sh", "-c", ": >/probe/file"), Duration.ofMinutes(1)),
              said);
      if (!exit.succeeded()) {
        throw new EnvironmentException(
            FailureKind.SANDBOX_FAILED,
            "A trial command " + exit.describe() + ": " + said.toString(UTF_8));
      }
    }
    return backend;
  }

  private static String fix(EnvironmentException e, Path program) {
    String said = e.getMessage();
    if (said.contains("uid map") || said.contains("RTM_NEWADDR")) {
      return ("AppArmor keeps it from making user namespaces, as on Ubuntu 24.04. As root, write"
              + " `profile bwrap %s flags=(unconfined) { userns, }` to /etc/apparmor.d/bwrap, then"
              + " run `apparmor_parser -r /etc/apparmor.d/bwrap`.")
          .formatted(program);
    }
    if (said.contains("execvp " + SystemMounts.SHELL)) {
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
