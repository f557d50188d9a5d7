package dev.sanityeval.diagnostics.doctor;

import static dev.sanityeval.diagnostics.doctor.ProgramLocations.TOOLS;

import dev.sanityeval.diagnostics.doctor.CheckResults.Check;
import dev.sanityeval.results.toolerrors.FailureLayer;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.FileOps;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** Checks for programs that are missing from the agent's PATH, or that shadow others on it. */
record PathChecks(UserShell shell) {
  /** A login shell adds these on most systems, and no project needs them. */
  private static final Pattern IGNORED_FOLDERS = Pattern.compile("(/usr(/local)?)?/(sbin|games)");

  void run(CheckResults results) throws IOException {
    checkMissing(results.check("path.missing", FailureLayer.PATH));
    Check shadowed = results.check("path.shadowed", FailureLayer.PATH);
    TOOLS.forEach(tool -> checkShadowed(tool, shadowed));
    shadowed.otherwiseOk("No common tool on the agent's PATH shadows another.");
  }

  private void checkMissing(Check check) throws IOException {
    Set<String> reported = new HashSet<>();
    for (UserShell.Mode mode : List.of(UserShell.Mode.LOGIN, UserShell.Mode.INTERACTIVE)) {
      for (Path folder : shell.environment(mode).map(ProgramLocations::folders).orElse(List.of())) {
        if (!Files.isReadable(folder) || IGNORED_FOLDERS.matcher(folder.toString()).matches()) {
          continue;
        }
        List<String> missing =
            FileOps.children(folder).stream()
                .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
                .map(FileOps::name)
                .filter(name -> shell.agent().findProgram(name).isEmpty() && reported.add(name))
                .sorted(Comparator.comparing(name -> !TOOLS.contains(name)))
                .toList();
        if (!missing.isEmpty()) {
          check.failOrWarn(
              TOOLS.contains(missing.getFirst()),
              "The agent's shell does not find %s, which %s finds in %s."
                  .formatted(Wording.list(missing, 6), mode.title, folder),
              "Put " + shell.pathFix(folder.resolve(missing.getFirst())));
        }
      }
    }
    for (UserShell.Mode mode : UserShell.Mode.values()) {
      if (shell.environment(mode).isEmpty()) {
        check.unchecked("the PATH of " + mode.title + " is not known.", "See the shell checks.");
        return;
      }
    }
    check.otherwiseOk(
        "The agent's shell finds every program that a login or interactive shell does.");
  }

  private void checkShadowed(String tool, Check check) {
    Map<Path, Path> byFile = new LinkedHashMap<>();
    shell.agent().findPrograms(tool).forEach(path -> byFile.putIfAbsent(FileOps.real(path), path));
    List<Path> all = List.copyOf(byFile.values());
    if (all.isEmpty()) {
      return;
    }
    String first = ProgramLocations.describe(all.getFirst());
    Path users = shell.findInUserShell(tool).orElse(all.getFirst());
    if (!FileOps.real(users).equals(FileOps.real(all.getFirst()))) {
      check.warn(
          "For %s the agent gets %s, but your own shell gets %s."
              .formatted(tool, first, ProgramLocations.describe(users)),
          "To give the agent yours, put " + shell.pathFix(users));
    } else if (all.size() > 1) {
      List<String> others = all.stream().skip(1).map(ProgramLocations::describe).toList();
      check.warn(
          first + " shadows " + Wording.list(others, 3) + ".",
          "To use the second instead, put " + shell.pathFix(all.get(1)));
    }
  }
}
