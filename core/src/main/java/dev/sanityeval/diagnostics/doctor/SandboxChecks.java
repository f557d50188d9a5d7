package dev.sanityeval.diagnostics.doctor;

import static java.util.Objects.requireNonNull;

import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.environment.SandboxBackends;
import dev.sanityeval.environment.engine.ContainerEngine;
import dev.sanityeval.environment.engine.ContainerImage;
import dev.sanityeval.environment.sandbox.HostServices;
import dev.sanityeval.environment.sandbox.SandboxBackend;
import dev.sanityeval.environment.sandbox.SharedPaths;
import dev.sanityeval.environment.sandbox.container.ContainerBackend;
import dev.sanityeval.environment.toolchain.ToolchainImages;
import dev.sanityeval.environment.toolchain.Toolchains;
import dev.sanityeval.eval.trial.PreflightChecks;
import dev.sanityeval.eval.trial.TrialServices;
import dev.sanityeval.results.toolerrors.FailureLayer;
import dev.sanityeval.support.config.SandboxKind;
import dev.sanityeval.support.config.Settings;
import dev.sanityeval.support.config.SigningKeyPaths;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.errors.FailureKind;
import dev.sanityeval.support.errors.Problems;
import dev.sanityeval.support.errors.Wording;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The sandbox that a run would get, and the self-test of its wall. */
record SandboxChecks(
    CommandContext context, Settings settings, HostServices host, boolean network) {
  private static final DoctorCheck.Kind SANDBOX =
      new DoctorCheck.Kind("harness.sandbox", FailureLayer.PERMISSION);
  private static final DoctorCheck.Kind ENGINE =
      new DoctorCheck.Kind("harness.engine", FailureLayer.PERMISSION);
  private static final DoctorCheck.Kind WALL =
      new DoctorCheck.Kind("harness.wall", FailureLayer.PERMISSION);

  List<DoctorCheck> all() throws IOException {
    SharedPaths shares =
        SharedPaths.resolve(settings.sandbox(), host.environment(), host.notices());
    SandboxBackends backends =
        new SandboxBackends(
            host,
            TrialServices.hiddenPaths(
                context,
                settings,
                shares,
                host.scratch(),
                SigningKeyPaths.all(host.environment())));
    SandboxKind chosen = settings.sandbox().backend();
    List<DoctorCheck> tried = new ArrayList<>();
    for (SandboxKind kind :
        chosen == SandboxKind.AUTO
            ? List.of(SandboxKind.BWRAP, SandboxKind.DOCKER, SandboxKind.PODMAN)
            : List.of(chosen)) {
      DoctorCheck.Kind id = kind.isEngine() ? ENGINE : SANDBOX;
      if (kind.isEngine()
          && !network
          && ContainerEngine.isRemote(kind, host.environment(), host.processes(), host.notices())) {
        return untested(
            tried,
            ENGINE.unchecked(
                Wording.nameOf(kind) + "'s engine may be on another machine.",
                "Run `sanity doctor --network`."));
      }
      try (SandboxBackend backend =
          kind.isEngine() ? backends.connect(kind) : backends.bubblewrap()) {
        List<DoctorCheck> checks = passedOver(tried);
        checks.add(
            id.ok(
                ContainerBackend.of(backend)
                    .map(containers -> containers.engine().title() + " answers.")
                    .orElse(
                        "bubblewrap isolates here. No engine is needed; --sandbox docker or podman checks one.")));
        checks.addAll(wall(backend, shares));
        return checks;
      } catch (EnvironmentException e) {
        if (e.kind() == FailureKind.NOT_INSTALLED) {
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

  private static List<DoctorCheck> untested(List<DoctorCheck> tried, DoctorCheck why) {
    List<DoctorCheck> checks = passedOver(tried);
    checks.addAll(
        List.of(why, WALL.unchecked("no sandbox was opened.", requireNonNull(why.fix()))));
    return checks;
  }

  /** A back end that does not work is no failure while there is another. */
  private static List<DoctorCheck> passedOver(List<DoctorCheck> tried) {
    return new ArrayList<>(
        tried.stream()
            .map(check ->
                new DoctorCheck(
                    check.id(),
                    check.layer(),
                    DoctorCheck.Status.WARN,
                    true,
                    check.detail(),
                    check.fix()))
            .toList());
  }

  private List<DoctorCheck> wall(SandboxBackend backend, SharedPaths shares) throws IOException {
    Map<PreflightChecks.Guarantee, PreflightChecks.Fault> faults;
    try {
      Optional<ContainerBackend> containers = ContainerBackend.of(backend);
      Optional<ContainerImage> image =
          containers.isPresent() ? image(containers.get()) : Optional.empty();
      if (containers.isPresent() && image.isEmpty()) {
        return List.of(
            WALL.unchecked(
                "the engine has no image to test it in.",
                "Run `sanity toolchain image shell --sandbox "
                    + containers.get().engine().name()
                    + "`."));
      }
      faults =
          new PreflightChecks(context, settings)
              .isolationFaults(
                  backend, shares.all(), host.scratch(), image.orElse(null), List.of());
    } catch (EnvironmentException e) {
      return List.of(
          WALL.fail(
              e.getMessage(), "Choose another sandbox by --sandbox, if that cannot be mended."));
    }
    return Stream.of(PreflightChecks.Guarantee.values())
        .map(guarantee -> {
          DoctorCheck.Kind kind =
              new DoctorCheck.Kind(
                  WALL.id() + "." + Wording.nameOf(guarantee),
                  guarantee == PreflightChecks.Guarantee.NETWORK
                      ? FailureLayer.NETWORK
                      : FailureLayer.PERMISSION);
          PreflightChecks.Fault fault = faults.get(guarantee);
          return fault != null
              ? kind.fail(fault.detail(), fault.fix())
              : kind.ok(
                  switch (guarantee) {
                    case KEYS -> "No key, configuration file or result is visible inside.";
                    case NETWORK -> "There is no way out but the gateway.";
                    case LOGS -> "Logs cannot be changed from inside.";
                  });
        })
        .toList();
  }

  /** One that the engine already has. */
  private Optional<ContainerImage> image(ContainerBackend containers) throws IOException {
    List<String> names = new ArrayList<>(settings.images().byToolchain().values());
    Toolchains toolchains = context.toolchains();
    for (String toolchain : toolchains.names()) {
      new Problems()
          .attempt(() -> toolchains.named(toolchain))
          .ifPresent(found -> names.add(ToolchainImages.name(containers, found)));
    }
    for (String name : names) {
      Optional<ContainerImage> image = containers.builder().store().find(name);
      if (image.isPresent()) {
        return image;
      }
    }
    return Optional.empty();
  }
}
