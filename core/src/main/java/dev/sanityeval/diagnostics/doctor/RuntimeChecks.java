package dev.sanityeval.diagnostics.doctor;

import static java.util.stream.Collectors.joining;

import dev.sanityeval.results.toolerrors.FailureLayer;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.process.ShellQuoting;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The runtimes that the agent's shell gets, against those that the project asks for. */
record RuntimeChecks(UserShell shell, VersionRequirements requirements) {
  private static final DoctorCheck.Kind FILES =
      new DoctorCheck.Kind("runtime.files", FailureLayer.RUNTIME);
  private static final DoctorCheck.Kind JAVA_HOME =
      new DoctorCheck.Kind("runtime.java_home", FailureLayer.RUNTIME);

  /**
   * These launchers would fetch the version that the project names. Hooks have a check of their
   * own.
   */
  static final String AS_INSTALLED =
      "unset NODE_OPTIONS; export GOTOOLCHAIN=local COREPACK_ENABLE_NETWORK=0 COREPACK_ENABLE_AUTO_PIN=0 MISE_OFFLINE=1; ";

  List<DoctorCheck> all() throws IOException {
    List<DoctorCheck> checks = new ArrayList<>();
    requirements
        .problems()
        .forEach(problem -> checks.add(FILES.unchecked(problem, "Correct the file.")));
    for (LanguageTool runtime : LanguageTool.values()) {
      checks.addAll(check(runtime));
    }
    shell.agent().get("JAVA_HOME").flatMap(this::javaHome).ifPresent(checks::add);
    return checks;
  }

  private List<DoctorCheck> check(LanguageTool runtime) throws IOException {
    String name = Wording.nameOf(runtime);
    DoctorCheck.Kind kind = new DoctorCheck.Kind("runtime." + name, FailureLayer.RUNTIME);
    List<VersionRequirements.Requirement> wanted = requirements.of(runtime);
    Optional<Path> program = runtime.programs().flatMap(shell.agent()::findPrograms).findFirst();
    if (program.isEmpty()) {
      return wanted.isEmpty()
          ? List.of()
          : List.of(
              kind.fail(
                  "The agent's shell finds no %s, but %s.".formatted(name, asks(wanted.getFirst())),
                  fix(wanted.getFirst())));
    }
    String from = ProgramLocations.describe(program.get());
    if (wouldDownload(program.get())) {
      return List.of(
          kind.unchecked(
              from + " may download a version, so it is run only in a throw-away view.",
              "Run `"
                  + ShellQuoting.join(List.of(program.get().toString(), runtime.flag))
                  + "` yourself."));
    }
    ProgramProbe.Answer answer = version(runtime, program.get());
    if (answer.timedOut()) {
      return List.of(
          kind.unchecked(
              from + " " + shell.probe().silence() + ".",
              "Run it yourself to see what it waits for, or raise --timeout."));
    }
    Optional<String> version = runtime.versionIn(answer.out()).filter(_ -> answer.succeeded());
    if (version.isEmpty()) {
      return List.of(
          kind.fault(
              !wanted.isEmpty(),
              "%s gives no version, and exits with %d: %s"
                  .formatted(from, answer.code(), answer.excerpt()),
              wanted.isEmpty()
                  ? "Install it again, or take it off PATH."
                  : fix(wanted.getFirst())));
    }
    String have = "%s %s, from %s".formatted(name, version.get(), from);
    List<DoctorCheck> findings = new ArrayList<>();
    for (VersionRequirements.Requirement requirement : wanted) {
      Optional<Boolean> admitted = VersionRange.admits(requirement.range(), version.get());
      if (admitted.isEmpty()) {
        findings.add(
            kind.unchecked(
                "%s, which is no version number. The agent gets %s."
                    .formatted(asks(requirement), have),
                "Write the version there as a number."));
      } else if (!admitted.get()) {
        findings.add(
            kind.fail(
                "The agent gets %s, but %s.".formatted(have, asks(requirement)), fix(requirement)));
      }
    }
    return kind.orOk(
        findings,
        have
            + (wanted.isEmpty()
                ? "."
                : ": " + wanted.stream().map(RuntimeChecks::asks).collect(joining("; ")) + "."));
  }

  private ProgramProbe.Answer version(LanguageTool runtime, Path program) throws IOException {
    // Outside a view, nothing else keeps pnpm from fetching the version in packageManager.
    String offline =
        shell.view().isPresent() ? "" : "npm_config_manage_package_manager_versions=false ";
    return shell.run(
        AS_INSTALLED + offline + ShellQuoting.join(List.of(program.toString(), runtime.flag)));
  }

  private static String asks(VersionRequirements.Requirement requirement) {
    return requirement.where() + " asks for " + Wording.shorten(requirement.written(), 80);
  }

  private String fix(VersionRequirements.Requirement requirement) throws IOException {
    LanguageTool runtime = requirement.runtime();
    for (Path own :
        runtime
            .programs()
            .flatMap(name ->
                Stream.concat(
                    shell.usersOwn(name).stream(), shell.agent().findPrograms(name).skip(1)))
            .distinct()
            .filter(found -> !wouldDownload(found))
            .toList()) {
      Optional<String> version = runtime.versionIn(version(runtime, own).out());
      if (version.flatMap(have -> VersionRange.admits(requirement.range(), have)).orElse(false)) {
        return "%s is %s. Put `%s` %s."
            .formatted(
                own,
                version.orElseThrow(),
                ProgramLocations.putFirst(own),
                shell.placeForSettings());
      }
    }
    String example =
        Pattern.compile("\\d+(\\.\\d+)*")
            .matcher(requirement.range())
            .results()
            .map(MatchResult::group)
            .filter(version -> VersionRange.admits(requirement.range(), version).orElse(false))
            .findFirst()
            .map(version -> ", as by `" + runtime.install(version) + "`")
            .orElse("");
    return "Install such a version%s, and put its folder first on PATH %s."
        .formatted(example, shell.placeForSettings());
  }

  /** Maven and Gradle go by it, and not by PATH. */
  private Optional<DoctorCheck> javaHome(String home) {
    return shell.agent().findProgram(home + "/bin/java").isPresent()
        ? Optional.empty()
        : Optional.of(
            JAVA_HOME.fail(
                "JAVA_HOME is %s, which has no bin/java, so Maven and Gradle do not start."
                    .formatted(home),
                "Point it at a JDK, or run `unset JAVA_HOME`."));
  }

  /** Volta's shims fetch the version that a project pins when they are first run. */
  private boolean wouldDownload(Path program) {
    return shell.view().isEmpty() && FileOps.real(program).endsWith("volta-shim");
  }
}
