package dev.sanityeval.diagnostics.doctor;

import dev.sanityeval.agent.catalog.AgentCatalog;
import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.environment.cache.CacheFolder;
import dev.sanityeval.environment.toolchain.Toolchain;
import dev.sanityeval.environment.toolchain.ToolchainInstaller;
import dev.sanityeval.environment.toolchain.Toolchains;
import dev.sanityeval.eval.trial.PreflightChecks;
import dev.sanityeval.results.toolerrors.FailureLayer;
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
import java.util.stream.Collectors;

/** What a run needs beside a sandbox and a provider: room, toolchains and agents. */
record InstallationChecks(CommandContext context, Settings settings) {
  private static final DoctorCheck.Kind DISK =
      new DoctorCheck.Kind("harness.disk", FailureLayer.PERMISSION);
  private static final DoctorCheck.Kind TOOLCHAINS =
      new DoctorCheck.Kind("harness.toolchains", FailureLayer.RUNTIME);
  private static final DoctorCheck.Kind AGENTS =
      new DoctorCheck.Kind("harness.agents", FailureLayer.PATH);

  /** About what one toolchain takes. */
  private static final long COMFORTABLE_BYTES = 2L << 30;

  List<DoctorCheck> all() throws IOException {
    List<DoctorCheck> checks = new ArrayList<>(disk());
    checks.addAll(toolchains());
    checks.addAll(agents());
    return checks;
  }

  private List<DoctorCheck> disk() throws IOException {
    ProcessEnvironment environment = context.environment();
    List<DoctorCheck> findings = new ArrayList<>();
    List<String> free = new ArrayList<>();
    for (Map.Entry<String, Path> place :
        List.of(
            Map.entry("TMPDIR", environment.tempFolder()),
            Map.entry("SANITY_CACHE_DIR", settings.cacheDir()),
            Map.entry("--output", environment.path(CommandContext.RESULTS_FOLDER)))) {
      Path folder = place.getValue();
      long bytes = PreflightChecks.freeBytes(folder);
      List<Path> blocked = WriteChecks.blocked(folder, 0);
      Optional<PreflightChecks.Fault> full = PreflightChecks.room(folder, place.getKey());
      String elsewhere = " Or choose another folder by " + place.getKey() + ".";
      if (!blocked.isEmpty()) {
        findings.add(
            DISK.fail(
                "A run needs " + folder + ". " + WriteChecks.cannotWrite(blocked),
                WriteChecks.mend(blocked.getFirst(), environment) + elsewhere));
      } else if (!PreflightChecks.tellsRoom(folder)) {
        findings.add(
            DISK.unchecked(
                "the disk of " + folder + " does not tell its size.",
                "See that it has 2 GiB free." + elsewhere));
      } else if (full.isPresent()) {
        findings.add(DISK.fail(full.get().detail(), full.get().fix()));
      } else if (bytes < COMFORTABLE_BYTES) {
        findings.add(
            DISK.warn(
                "The disk of %s has only %d MiB free.".formatted(folder, bytes >> 20),
                "Free some space." + elsewhere));
      }
      free.add((bytes >> 30) + " GiB for " + folder);
    }
    return DISK.orOk(findings, "Free: " + String.join(", ", free) + ".");
  }

  private List<DoctorCheck> toolchains() throws IOException {
    if (settings.sandbox().backend().isEngine()) {
      return List.of(
          TOOLCHAINS.unchecked(
              "under an engine, each toolchain's image is built on its first use.",
              "To build them now, run `sanity toolchain image`."));
    }
    CacheFolder cache = context.cache(settings);
    Toolchains toolchains = context.toolchains();
    Problems problems = new Problems();
    Map<Boolean, List<String>> installed =
        toolchains.names().stream()
            .flatMap(name -> problems.attempt(() -> toolchains.named(name)).stream())
            .collect(
                Collectors.partitioningBy(
                    toolchain ->
                        ToolchainInstaller.isInstalled(toolchain, context.conda(cache), cache),
                    Collectors.mapping(Toolchain::name, Collectors.toList())));
    List<DoctorCheck> checks = new ArrayList<>();
    problems
        .all()
        .forEach(problem -> checks.add(TOOLCHAINS.fail(problem, "Correct the toolchain's file.")));
    List<String> ready = installed.getOrDefault(true, List.of());
    List<String> absent = installed.getOrDefault(false, List.of());
    String have = "Installed: " + (ready.isEmpty() ? "none" : String.join(", ", ready)) + ".";
    checks.add(
        absent.isEmpty()
            ? TOOLCHAINS.ok(have)
            : TOOLCHAINS.warn(
                have + " The first use of " + String.join(", ", absent) + " needs the network.",
                "To be ready without it, run `sanity toolchain install "
                    + ShellQuoting.join(absent)
                    + "`."));
    return checks;
  }

  private List<DoctorCheck> agents() {
    List<AgentCatalog.Row> programs =
        AgentCatalog.of(settings, context.environment()).stream()
            .filter(agent -> agent.command() != null)
            .toList();
    List<DoctorCheck> checks = new ArrayList<>();
    for (AgentCatalog.Row agent : programs) {
      settings.values().stream()
          .filter(value ->
              !agent.installed()
                  && value.key().equals("agents." + agent.name() + ".command")
                  && !value.origin().equals(SettingsLoader.PRESET))
          .forEach(value ->
              checks.add(
                  // An image may have it.
                  AGENTS.fault(
                      !settings.sandbox().backend().isEngine(),
                      "%s: the program of agent %s, %s, is not found."
                          .formatted(value.origin(), agent.name(), agent.command()),
                      "Install it, or correct that line.")));
    }
    List<String> found =
        programs.stream()
            .filter(AgentCatalog.Row::installed)
            .map(agent -> agent.name() + " (" + agent.path() + ")")
            .toList();
    checks.add(
        found.isEmpty()
            ? AGENTS.warn(
                "No agent's CLI is on PATH, so only the built-in agents can run.",
                "`sanity agents` says how to install each.")
            : AGENTS.ok("Found, and not started: " + String.join(", ", found) + "."));
    return checks;
  }
}
