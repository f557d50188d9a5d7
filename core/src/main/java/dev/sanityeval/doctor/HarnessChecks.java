package dev.sanityeval.doctor;

import dev.sanityeval.agent.Roster;
import dev.sanityeval.cache.CacheFolder;
import dev.sanityeval.config.Environment;
import dev.sanityeval.config.Settings;
import dev.sanityeval.config.SettingsLoader;
import dev.sanityeval.problem.Problems;
import dev.sanityeval.process.Shell;
import dev.sanityeval.run.Context;
import dev.sanityeval.run.Preflight;
import dev.sanityeval.toolchain.Installer;
import dev.sanityeval.toolchain.Toolchain;
import dev.sanityeval.toolchain.Toolchains;
import dev.sanityeval.triage.Layer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** What a run needs beside a sandbox and a provider: room, toolchains and agents. */
record HarnessChecks(Context context, Settings settings) {
  private static final Check.Kind DISK = new Check.Kind("harness.disk", Layer.PERMISSION);
  private static final Check.Kind TOOLCHAINS = new Check.Kind("harness.toolchains", Layer.RUNTIME);
  private static final Check.Kind AGENTS = new Check.Kind("harness.agents", Layer.PATH);

  /** About what one toolchain takes. */
  private static final long COMFORTABLE_BYTES = 2L << 30;

  List<Check> all() throws IOException {
    List<Check> checks = new ArrayList<>(disk());
    checks.addAll(toolchains());
    checks.addAll(agents());
    return checks;
  }

  private List<Check> disk() throws IOException {
    Environment environment = context.environment();
    List<Check> findings = new ArrayList<>();
    List<String> free = new ArrayList<>();
    for (Map.Entry<String, Path> place :
        List.of(
            Map.entry("TMPDIR", environment.tempFolder()),
            Map.entry("SANITY_CACHE_DIR", settings.cacheDir()),
            Map.entry("--output", environment.path(Context.RESULTS_FOLDER)))) {
      Path folder = place.getValue();
      long bytes = Preflight.freeBytes(folder);
      List<Path> blocked = WriteChecks.blocked(folder, 0);
      Optional<Preflight.Fault> full = Preflight.room(folder, place.getKey());
      String elsewhere = " Or choose another folder by " + place.getKey() + ".";
      if (!blocked.isEmpty()) {
        findings.add(
            DISK.fail(
                "A run needs " + folder + ". " + WriteChecks.cannotWrite(blocked),
                WriteChecks.mend(blocked.getFirst(), environment) + elsewhere));
      } else if (!Preflight.tellsRoom(folder)) {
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

  private List<Check> toolchains() throws IOException {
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
                    toolchain -> Installer.isInstalled(toolchain, context.conda(cache), cache),
                    Collectors.mapping(Toolchain::name, Collectors.toList())));
    List<Check> checks = new ArrayList<>();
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
                    + Shell.join(absent)
                    + "`."));
    return checks;
  }

  private List<Check> agents() {
    List<Roster.Row> programs =
        Roster.of(settings, context.environment()).stream()
            .filter(agent -> agent.command() != null)
            .toList();
    List<Check> checks = new ArrayList<>();
    for (Roster.Row agent : programs) {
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
            .filter(Roster.Row::installed)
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
