package dev.sanityeval.diagnostics.doctor;

import dev.sanityeval.diagnostics.doctor.CheckResults.Check;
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

/** Opens the sandbox that a run would use, and runs its isolation self-test. */
record SandboxChecks(
    CommandContext context,
    Settings settings,
    HostServices host,
    boolean network,
    CheckResults results) {
  private static final String ISOLATION_ID = "harness.wall";
  private static final List<SandboxKind> AUTO_ORDER =
      List.of(SandboxKind.BWRAP, SandboxKind.DOCKER, SandboxKind.PODMAN);

  /** A backend that does not work. That is only a warning while another one may work. */
  private record FailedBackend(Check check, String detail, String fix) {}

  void run() throws IOException {
    SharedPaths shares =
        SharedPaths.resolve(settings.sandbox(), host.environment(), host.notices());
    var keys = SigningKeyPaths.all(host.environment());
    var hidden = TrialServices.hiddenPaths(context, settings, shares, host.scratch(), keys);
    SandboxBackends backends = new SandboxBackends(host, hidden);
    SandboxKind chosen = settings.sandbox().backend();
    List<FailedBackend> failed = new ArrayList<>();
    for (SandboxKind kind : chosen == SandboxKind.AUTO ? AUTO_ORDER : List.of(chosen)) {
      String id = kind.isEngine() ? "harness.engine" : "harness.sandbox";
      Check check = results.check(id, FailureLayer.PERMISSION);
      if (kind.isEngine()
          && !network
          && ContainerEngine.isRemote(kind, host.environment(), host.processes(), host.notices())) {
        String why = Wording.nameOf(kind) + "'s engine may be on another machine.";
        skip(failed, check, why, "Run `sanity doctor --network`.");
        return;
      }
      try (SandboxBackend backend =
          kind.isEngine() ? backends.connect(kind) : backends.bubblewrap()) {
        failed.forEach(each -> each.check().warn(each.detail(), each.fix()));
        ContainerBackend.of(backend)
            .ifPresent(found -> check.ok(found.engine().title() + " answers."));
        check.otherwiseOk(
            "bubblewrap isolates here. No engine is needed; --sandbox docker or podman checks one.");
        backend.whyRoot().ifPresent(this::warnOfRoot);
        checkIsolation(backend, shares);
        return;
      } catch (EnvironmentException e) {
        if (e.kind() == FailureKind.NOT_INSTALLED) {
          String why = "there is no bubblewrap yet. The first run installs it.";
          skip(failed, check, why, "Run `sanity toolchain install shell`.");
          return;
        }
        // A backend's error message ends with a line that gives the fix.
        List<String> lines = e.getMessage().lines().toList();
        boolean hasFix = lines.size() > 1;
        String detail = String.join(" ", hasFix ? lines.subList(0, lines.size() - 1) : lines);
        String fix = hasFix ? lines.getLast() : "Install it, or choose another with --sandbox.";
        failed.add(new FailedBackend(check, detail, fix));
      }
    }
    failed.forEach(each -> each.check().fail(each.detail(), each.fix()));
    isolation().unchecked("no sandbox works.", "See the failures above.");
  }

  private void warnOfRoot(String why) {
    results
        .check("harness.user", FailureLayer.PERMISSION)
        .warn(
            "The kernel sees the sandbox's user as root without capabilities, because %s."
                .formatted(why),
            "Run sanity as an ordinary user. As root, an agent can read root's files in /usr.");
  }

  private void skip(List<FailedBackend> failed, Check check, String why, String fix) {
    failed.forEach(each -> each.check().warn(each.detail(), each.fix()));
    check.unchecked(why, fix);
    isolation().unchecked("no sandbox was opened.", fix);
  }

  private Check isolation() {
    return results.check(ISOLATION_ID, FailureLayer.PERMISSION);
  }

  private void checkIsolation(SandboxBackend backend, SharedPaths shares) throws IOException {
    Map<PreflightChecks.Guarantee, PreflightChecks.Fault> failures;
    try {
      Optional<ContainerBackend> containers = ContainerBackend.of(backend);
      Optional<ContainerImage> image =
          containers.isPresent() ? image(containers.get()) : Optional.empty();
      if (containers.isPresent() && image.isEmpty()) {
        String engine = containers.get().engine().name();
        String fix = "Run `sanity toolchain image shell --sandbox " + engine + "`.";
        isolation().unchecked("the engine has no image to test it in.", fix);
        return;
      }
      failures =
          new PreflightChecks(context, settings)
              .isolationFaults(
                  backend, shares.all(), host.scratch(), image.orElse(null), List.of());
    } catch (EnvironmentException e) {
      isolation().fail(e.getMessage(), "Fix that, or choose another sandbox with --sandbox.");
      return;
    }
    for (PreflightChecks.Guarantee guarantee : PreflightChecks.Guarantee.values()) {
      boolean isNetwork = guarantee == PreflightChecks.Guarantee.NETWORK;
      FailureLayer layer = isNetwork ? FailureLayer.NETWORK : FailureLayer.PERMISSION;
      Check check = results.check(ISOLATION_ID + "." + Wording.nameOf(guarantee), layer);
      var failure = failures.get(guarantee);
      if (failure != null) {
        check.fail(failure.detail(), failure.fix());
      }
      check.otherwiseOk(
          switch (guarantee) {
            case KEYS -> "No key, configuration file or result is visible inside.";
            case NETWORK -> "Only the gateway can be reached from inside.";
            case LOGS -> "Logs cannot be changed from inside.";
          });
    }
  }

  /** Any toolchain image that the engine already has. */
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
