package dev.sanityeval.diagnostics.doctor;

import static java.util.stream.Collectors.joining;

import dev.sanityeval.diagnostics.doctor.CheckResults.Check;
import dev.sanityeval.diagnostics.doctor.VersionRequirements.Requirement;
import dev.sanityeval.results.toolerrors.FailureLayer;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.process.ShellQuoting;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Compares the runtime versions in the agent's shell with those that the project requires. */
record RuntimeChecks(UserShell shell, VersionRequirements requirements) {
  /** Stops launchers from downloading the project's version. NODE_OPTIONS has its own check. */
  static final String NO_DOWNLOADS =
      "unset NODE_OPTIONS; export GOTOOLCHAIN=local COREPACK_ENABLE_NETWORK=0 COREPACK_ENABLE_AUTO_PIN=0 MISE_OFFLINE=1; ";

  void run(CheckResults results) throws IOException {
    Check files = results.check("runtime.files", FailureLayer.RUNTIME);
    requirements.problems().forEach(problem -> files.unchecked(problem, "Correct the file."));
    for (LanguageTool runtime : LanguageTool.values()) {
      Check check = results.check("runtime." + Wording.nameOf(runtime), FailureLayer.RUNTIME);
      checkRuntime(runtime, check);
    }
    checkJavaHome(results.check("runtime.java_home", FailureLayer.RUNTIME));
  }

  private void checkRuntime(LanguageTool runtime, Check check) throws IOException {
    String name = Wording.nameOf(runtime);
    List<Requirement> wanted = requirements.of(runtime);
    Path program = runtime.programs().flatMap(shell.agent()::findPrograms).findFirst().orElse(null);
    if (program == null) {
      if (!wanted.isEmpty()) {
        check.fail(
            "The agent's shell finds no %s, but %s.".formatted(name, asks(wanted.getFirst())),
            fix(wanted.getFirst()));
      }
      return;
    }
    String from = ProgramLocations.describe(program);
    if (wouldDownload(program)) {
      check.unchecked(
          from + " may download a version, so it is run only in a sandbox.",
          "Run `" + ShellQuoting.join(List.of(program.toString(), runtime.flag)) + "` yourself.");
      return;
    }
    ProgramProbe.Output output = version(runtime, program);
    Optional<String> version = runtime.versionIn(output.out()).filter(_ -> output.succeeded());
    if (output.timedOut()) {
      check.unchecked(
          from + " " + shell.probe().timeoutText() + ".",
          "Run it yourself to see what it waits for, or raise --timeout.");
    } else if (version.isEmpty()) {
      check.failOrWarn(
          !wanted.isEmpty(),
          "%s gives no version, and exits with %d: %s"
              .formatted(from, output.code(), output.excerpt()),
          wanted.isEmpty() ? "Install it again, or take it off PATH." : fix(wanted.getFirst()));
    } else {
      compare(version.get(), "%s %s, from %s".formatted(name, version.get(), from), wanted, check);
    }
  }

  private void compare(String version, String found, List<Requirement> wanted, Check check)
      throws IOException {
    for (Requirement requirement : wanted) {
      Optional<Boolean> satisfied = VersionRange.admits(requirement.range(), version);
      if (satisfied.isEmpty()) {
        check.unchecked(
            asks(requirement) + ", which is not a version number. The agent gets " + found + ".",
            "Write the version there as a number.");
      } else if (!satisfied.get()) {
        check.fail(
            "The agent gets %s, but %s.".formatted(found, asks(requirement)), fix(requirement));
      }
    }
    String required = wanted.stream().map(RuntimeChecks::asks).collect(joining("; "));
    check.otherwiseOk(found + (wanted.isEmpty() ? "" : ": " + required) + ".");
  }

  private ProgramProbe.Output version(LanguageTool runtime, Path program) throws IOException {
    // Without a sandbox, nothing else keeps pnpm from fetching the version in packageManager.
    String offline =
        shell.sandbox().isPresent() ? "" : "npm_config_manage_package_manager_versions=false ";
    return shell.run(
        NO_DOWNLOADS + offline + ShellQuoting.join(List.of(program.toString(), runtime.flag)));
  }

  private static String asks(Requirement requirement) {
    return requirement.where() + " asks for " + Wording.shorten(requirement.written(), 80);
  }

  private String fix(Requirement requirement) throws IOException {
    LanguageTool runtime = requirement.runtime();
    List<Path> candidates = runtime.programs().flatMap(this::alternatives).distinct().toList();
    for (Path program : candidates) {
      String version = runtime.versionIn(version(runtime, program).out()).orElse("");
      if (VersionRange.admits(requirement.range(), version).orElse(false)) {
        return "%s is %s. Put %s".formatted(program, version, shell.pathFix(program));
      }
    }
    String example =
        Pattern.compile("\\d+(\\.\\d+)*")
            .matcher(requirement.range())
            .results()
            .map(MatchResult::group)
            .filter(version -> VersionRange.admits(requirement.range(), version).orElse(false))
            .findFirst()
            .map(version -> ", for example with `" + runtime.install(version) + "`")
            .orElse("");
    return "Install such a version%s, and put its folder first on PATH %s."
        .formatted(example, shell.settingsLocation());
  }

  /** The programs of this name that the user's shell finds, or that come later on PATH. */
  private Stream<Path> alternatives(String name) {
    Stream<Path> later = shell.agent().findPrograms(name).skip(1);
    return Stream.concat(shell.findInUserShell(name).stream(), later)
        .filter(program -> !wouldDownload(program));
  }

  /** Maven and Gradle use JAVA_HOME, not PATH. */
  private void checkJavaHome(Check check) {
    String home = shell.agent().get("JAVA_HOME").orElse("");
    if (!home.isEmpty() && shell.agent().findProgram(home + "/bin/java").isEmpty()) {
      check.fail(
          "JAVA_HOME is " + home + ", which has no bin/java, so Maven and Gradle do not start.",
          "Point it at a JDK, or run `unset JAVA_HOME`.");
    }
  }

  /** Volta's shims fetch the version that a project pins when they are first run. */
  private boolean wouldDownload(Path program) {
    return shell.sandbox().isEmpty() && FileOps.real(program).endsWith("volta-shim");
  }
}
