package dev.sanityeval.doctor;

import static java.util.Objects.requireNonNull;

import dev.sanityeval.cache.Conda;
import dev.sanityeval.config.KeyPlaces;
import dev.sanityeval.config.SandboxKind;
import dev.sanityeval.config.Settings;
import dev.sanityeval.engine.Engine;
import dev.sanityeval.engine.Image;
import dev.sanityeval.problem.EnvironmentException;
import dev.sanityeval.problem.Problems;
import dev.sanityeval.problem.Wording;
import dev.sanityeval.run.Context;
import dev.sanityeval.run.Preflight;
import dev.sanityeval.run.Workbench;
import dev.sanityeval.sandbox.Backend;
import dev.sanityeval.sandbox.Backends;
import dev.sanityeval.sandbox.Containers;
import dev.sanityeval.sandbox.Host;
import dev.sanityeval.sandbox.Shares;
import dev.sanityeval.toolchain.ToolchainImages;
import dev.sanityeval.toolchain.Toolchains;
import dev.sanityeval.triage.Layer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The sandbox that a run would get, and the self-test of its wall. */
record SandboxChecks(Context context, Settings settings, Host host, boolean network) {
  private static final Check.Kind SANDBOX = new Check.Kind("harness.sandbox", Layer.PERMISSION);
  private static final Check.Kind ENGINE = new Check.Kind("harness.engine", Layer.PERMISSION);
  private static final Check.Kind WALL = new Check.Kind("harness.wall", Layer.PERMISSION);

  List<Check> all() throws IOException {
    Shares shares = Shares.resolve(settings.sandbox(), host.environment(), host.notices());
    Backends backends =
        new Backends(
            host,
            Workbench.wall(
                context, settings, shares, host.scratch(), KeyPlaces.all(host.environment())));
    SandboxKind chosen = settings.sandbox().backend();
    List<Check> tried = new ArrayList<>();
    for (SandboxKind kind :
        chosen == SandboxKind.AUTO
            ? List.of(SandboxKind.BWRAP, SandboxKind.DOCKER, SandboxKind.PODMAN)
            : List.of(chosen)) {
      Check.Kind id = kind.isEngine() ? ENGINE : SANDBOX;
      if (kind.isEngine()
          && !network
          && Engine.isRemote(kind, host.environment(), host.processes(), host.notices())) {
        return untested(
            tried,
            ENGINE.unchecked(
                Wording.nameOf(kind) + "'s engine may be on another machine.",
                "Run `sanity doctor --network`."));
      }
      try (Backend backend = kind.isEngine() ? backends.untouched(kind) : backends.bubblewrap()) {
        List<Check> checks = passedOver(tried);
        checks.add(
            id.ok(
                backend
                    .containers()
                    .map(containers -> containers.engine().title() + " answers.")
                    .orElse(
                        "bubblewrap isolates here. No engine is needed; --sandbox docker or podman checks one.")));
        checks.addAll(wall(backend, shares));
        return checks;
      } catch (EnvironmentException e) {
        if (e.kind().equals(Conda.NOT_INSTALLED)) {
          return untested(
              tried,
              SANDBOX.unchecked(
                  "there is no bubblewrap yet. The first run installs it.",
                  "Run `sanity toolchain install shell`."));
        }
        // Its last line is the next step.
        List<String> lines = e.getMessage().lines().toList();
        tried.add(
            lines.size() == 1
                ? id.fail(lines.getFirst(), "Install it, or choose another by --sandbox.")
                : id.fail(String.join(" ", lines.subList(0, lines.size() - 1)), lines.getLast()));
      }
    }
    tried.add(WALL.unchecked("no sandbox works.", "See the failures above."));
    return tried;
  }

  private static List<Check> untested(List<Check> tried, Check why) {
    List<Check> checks = passedOver(tried);
    checks.addAll(
        List.of(why, WALL.unchecked("no sandbox was opened.", requireNonNull(why.fix()))));
    return checks;
  }

  /** A back end that does not work is no failure while there is another. */
  private static List<Check> passedOver(List<Check> tried) {
    return new ArrayList<>(
        tried.stream()
            .map(check ->
                new Check(
                    check.id(),
                    check.layer(),
                    Check.Status.WARN,
                    true,
                    check.detail(),
                    check.fix()))
            .toList());
  }

  private List<Check> wall(Backend backend, Shares shares) throws IOException {
    Map<Preflight.Promise, Preflight.Fault> faults;
    try {
      Optional<Containers> containers = backend.containers();
      Optional<Image> image = containers.isPresent() ? image(containers.get()) : Optional.empty();
      if (containers.isPresent() && image.isEmpty()) {
        return List.of(
            WALL.unchecked(
                "the engine has no image to test it in.",
                "Run `sanity toolchain image shell --sandbox "
                    + containers.get().engine().name()
                    + "`."));
      }
      faults =
          new Preflight(context, settings)
              .wall(backend, shares.all(), host.scratch(), image.orElse(null), List.of());
    } catch (EnvironmentException e) {
      return List.of(
          WALL.fail(
              e.getMessage(), "Choose another sandbox by --sandbox, if that cannot be mended."));
    }
    return Stream.of(Preflight.Promise.values())
        .map(promise -> {
          Check.Kind kind =
              new Check.Kind(
                  WALL.id() + "." + Wording.nameOf(promise),
                  promise == Preflight.Promise.NETWORK ? Layer.NETWORK : Layer.PERMISSION);
          Preflight.Fault fault = faults.get(promise);
          return fault != null
              ? kind.fail(fault.detail(), fault.fix())
              : kind.ok(
                  switch (promise) {
                    case KEYS -> "No key, configuration file or result is visible inside.";
                    case NETWORK -> "There is no way out but the gateway.";
                    case LOGS -> "Logs cannot be changed from inside.";
                  });
        })
        .toList();
  }

  /** One that the engine already has. */
  private Optional<Image> image(Containers containers) throws IOException {
    List<String> names = new ArrayList<>(settings.images().byToolchain().values());
    Toolchains toolchains = context.toolchains();
    for (String toolchain : toolchains.names()) {
      new Problems()
          .attempt(() -> toolchains.named(toolchain))
          .ifPresent(found -> names.add(ToolchainImages.name(containers, found)));
    }
    for (String name : names) {
      Optional<Image> image = containers.builder().store().find(name);
      if (image.isPresent()) {
        return image;
      }
    }
    return Optional.empty();
  }
}
