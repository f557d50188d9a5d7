package dev.sanityeval.environment;

import dev.sanityeval.environment.engine.ContainerEngine;
import dev.sanityeval.environment.sandbox.HiddenPaths;
import dev.sanityeval.environment.sandbox.HostServices;
import dev.sanityeval.environment.sandbox.SandboxBackend;
import dev.sanityeval.environment.sandbox.bubblewrap.BubblewrapProbe;
import dev.sanityeval.environment.sandbox.container.ContainerBackend;
import dev.sanityeval.environment.sandbox.unconfined.UnconfinedBackend;
import dev.sanityeval.support.config.SandboxKind;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.errors.Wording;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Finds a back end that works, by trying it. It never falls back to no sandbox. */
public record SandboxBackends(HostServices host, HiddenPaths hiddenPaths) {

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
    Map<String, EnvironmentException> failures = new LinkedHashMap<>();
    for (SandboxKind kind : kinds) {
      try {
        SandboxBackend backend = kind.isEngine() ? containers(kind) : bubblewrap();
        failures.forEach(
            (name, failure) -> host.notices().detail(name + ": " + failure.getMessage()));
        if (!failures.isEmpty() && kinds.contains(SandboxKind.BWRAP)) {
          host.notices()
              .info(
                  "Using --sandbox %s, since bubblewrap does not work here (-v says why)"
                      .formatted(Wording.nameOf(kind)));
        }
        return backend;
      } catch (EnvironmentException e) {
        failures.put(Wording.nameOf(kind), e);
      }
    }
    EnvironmentException first = failures.values().iterator().next();
    StringBuilder all = new StringBuilder("No sandbox works here. These were tried:");
    failures.forEach((name, failure) ->
        all.append("\n  " + name + ": " + failure.getMessage().replace("\n", "\n    ")));
    throw new EnvironmentException(
        first.kind(),
        (failures.size() == 1 ? first.getMessage() : all)
            + "\nNothing was run. --no-sandbox runs with no isolation, and the results say so.",
        first.log());
  }

  /**
   * An engine that answers. Whether it runs an image shows when that image is first used.
   *
   * @throws EnvironmentException with the cause and the fix
   */
  public ContainerBackend containers(SandboxKind kind) throws IOException {
    ContainerBackend containers = connect(kind);
    ContainerEngine engine = containers.engine();
    containers.removeAbandoned();
    List<String> unlimited =
        Stream.of("memory", "pids", "cpu")
            .filter(name -> !engine.info().controllers().contains(name))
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
  public ContainerBackend connect(SandboxKind kind) throws IOException {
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
   * @throws EnvironmentException with the cause and the fix
   */
  public SandboxBackend bubblewrap() throws IOException {
    return new BubblewrapProbe(host, hiddenPaths).find();
  }
}
