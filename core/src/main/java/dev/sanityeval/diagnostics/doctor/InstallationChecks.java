package dev.sanityeval.diagnostics.doctor;

import dev.sanityeval.agent.catalog.AgentCatalog;
import dev.sanityeval.diagnostics.doctor.CheckResults.Check;
import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.environment.cache.CacheFolder;
import dev.sanityeval.environment.toolchain.Toolchain;
import dev.sanityeval.environment.toolchain.ToolchainInstaller;
import dev.sanityeval.environment.toolchain.Toolchains;
import dev.sanityeval.eval.trial.PreflightChecks;
import dev.sanityeval.results.toolerrors.FailureLayer;
import dev.sanityeval.support.config.AgentSettings;
import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.config.Settings;
import dev.sanityeval.support.config.SettingsLoader;
import dev.sanityeval.support.errors.Problems;
import dev.sanityeval.support.process.ShellQuoting;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Checks free disk space, installed toolchains and agent CLIs. */
record InstallationChecks(CommandContext context, Settings settings) {
  /** About what one toolchain takes. */
  private static final long RECOMMENDED_FREE_BYTES = 2L << 30;

  void run(CheckResults results) throws IOException {
    checkDisk(results.check("harness.disk", FailureLayer.PERMISSION));
    checkToolchains(results.check("harness.toolchains", FailureLayer.RUNTIME));
    checkAgents(results.check("harness.agents", FailureLayer.PATH));
  }

  private void checkDisk(Check check) throws IOException {
    ProcessEnvironment environment = context.environment();
    List<String> free = new ArrayList<>();
    for (Map.Entry<String, Path> place :
        List.of(
            Map.entry("TMPDIR", environment.tempFolder()),
            Map.entry("SANITY_CACHE_DIR", settings.cacheDir()),
            Map.entry("--output", environment.path(CommandContext.RESULTS_FOLDER)))) {
      Path folder = place.getValue();
      long bytes = PreflightChecks.freeBytes(folder);
      List<Path> blocked = WriteChecks.blocked(folder, 0);
      Optional<PreflightChecks.Fault> full = PreflightChecks.diskSpaceFault(folder, place.getKey());
      String elsewhere = " Or choose another folder with " + place.getKey() + ".";
      if (!blocked.isEmpty()) {
        check.fail(
            "A run needs " + folder + ". " + WriteChecks.cannotWrite(blocked),
            WriteChecks.permissionFix(blocked.getFirst(), environment) + elsewhere);
      } else if (!PreflightChecks.reportsFreeSpace(folder)) {
        check.unchecked(
            "the disk of " + folder + " does not report its size.",
            "Make sure that it has 2 GiB free." + elsewhere);
      } else if (full.isPresent()) {
        check.fail(full.get().detail(), full.get().fix());
      } else if (bytes < RECOMMENDED_FREE_BYTES) {
        check.warn(
            "The disk of %s has only %d MiB free.".formatted(folder, bytes >> 20),
            "Free some space." + elsewhere);
      }
      free.add((bytes >> 30) + " GiB for " + folder);
    }
    check.otherwiseOk("Free: " + String.join(", ", free) + ".");
  }

  private void checkToolchains(Check check) throws IOException {
    if (settings.sandbox().backend().isEngine()) {
      check.unchecked(
          "with Docker or Podman, each toolchain's image is built on its first use.",
          "To build them now, run `sanity toolchain image`.");
      return;
    }
    CacheFolder cache = context.cache(settings);
    Toolchains toolchains = context.toolchains();
    Problems problems = new Problems();
    List<String> ready = new ArrayList<>();
    List<String> absent = new ArrayList<>();
    for (String name : toolchains.names()) {
      Toolchain toolchain = problems.attempt(() -> toolchains.named(name)).orElse(null);
      if (toolchain != null) {
        boolean found = ToolchainInstaller.isInstalled(toolchain, context.conda(cache), cache);
        (found ? ready : absent).add(toolchain.name());
      }
    }
    problems.all().forEach(problem -> check.fail(problem, "Correct the toolchain's file."));
    String installed = "Installed: " + (ready.isEmpty() ? "none" : String.join(", ", ready)) + ".";
    if (absent.isEmpty()) {
      check.ok(installed);
    } else {
      check.warn(
          installed + " The first use of " + String.join(", ", absent) + " needs the network.",
          "To work offline, run `sanity toolchain install " + ShellQuoting.join(absent) + "`.");
    }
  }

  private void checkAgents(Check check) {
    List<String> found = new ArrayList<>();
    for (AgentCatalog.Row agent : AgentCatalog.of(settings, context.environment())) {
      AgentSettings configured = settings.agents().get(agent.name());
      if (agent.command() == null || configured == null) {
        continue;
      }
      if (agent.installed()) {
        found.add(agent.name() + " (" + agent.path() + ")");
      } else if (!configured.where().equals(SettingsLoader.PRESET)) {
        // With Docker or Podman, the program may be in the image.
        check.failOrWarn(
            !settings.sandbox().backend().isEngine(),
            "%s: the program of agent %s, %s, is not found."
                .formatted(configured.where(), agent.name(), agent.command()),
            "Install it, or correct that line.");
      }
    }
    if (found.isEmpty()) {
      check.warn(
          "No agent's CLI is on PATH, so only the built-in agents can run.",
          "`sanity agents` says how to install each.");
    } else {
      check.ok("Found, and not started: " + String.join(", ", found) + ".");
    }
  }
}
