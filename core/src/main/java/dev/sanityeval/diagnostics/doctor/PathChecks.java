package dev.sanityeval.diagnostics.doctor;

import dev.sanityeval.results.toolerrors.FailureLayer;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.FileOps;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Programs that the user's shells find and the agent's does not, and those that shadow others. */
record PathChecks(UserShell shell) {
  private static final DoctorCheck.Kind MISSING =
      new DoctorCheck.Kind("path.missing", FailureLayer.PATH);
  private static final DoctorCheck.Kind SHADOWED =
      new DoctorCheck.Kind("path.shadowed", FailureLayer.PATH);

  /** A login shell adds these on most systems, and no project needs them. */
  private static final Pattern BESIDE_THE_POINT = Pattern.compile("(/usr(/local)?)?/(sbin|games)");

  List<DoctorCheck> all() throws IOException {
    List<DoctorCheck> checks = new ArrayList<>(missing());
    checks.addAll(
        SHADOWED.orOk(
            ProgramLocations.TOOLS.stream().flatMap(tool -> shadowed(tool).stream()).toList(),
            "No common tool on the agent's PATH shadows another."));
    return checks;
  }

  private List<DoctorCheck> missing() throws IOException {
    Set<Path> folders = new LinkedHashSet<>();
    Set<String> told = new HashSet<>();
    List<DoctorCheck> checks = new ArrayList<>();
    for (UserShell.Mode mode : List.of(UserShell.Mode.LOGIN, UserShell.Mode.INTERACTIVE)) {
      for (Path folder : shell.environment(mode).map(ProgramLocations::folders).orElse(List.of())) {
        if (!folders.add(folder)
            || !Files.isReadable(folder)
            || BESIDE_THE_POINT.matcher(folder.toString()).matches()) {
          continue;
        }
        List<Path> lost =
            FileOps.children(folder).stream()
                .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
                .filter(file ->
                    shell.agent().findProgram(FileOps.name(file)).isEmpty()
                        && told.add(FileOps.name(file)))
                .sorted(
                    Comparator.comparing(
                        file -> !ProgramLocations.TOOLS.contains(FileOps.name(file))))
                .toList();
        if (!lost.isEmpty()) {
          checks.add(
              MISSING.fault(
                  ProgramLocations.TOOLS.contains(FileOps.name(lost.getFirst())),
                  "The agent's shell does not find %s, which %s finds in %s."
                      .formatted(
                          Wording.list(lost.stream().map(FileOps::name).toList(), 6),
                          mode.title,
                          folder),
                  "Put `%s` %s."
                      .formatted(
                          ProgramLocations.putFirst(lost.getFirst()), shell.placeForSettings())));
        }
      }
    }
    Stream.of(UserShell.Mode.values())
        .filter(mode -> shell.environment(mode).isEmpty())
        .findFirst()
        .ifPresent(mode ->
            checks.add(
                MISSING.unchecked(
                    "the PATH of " + mode.title + " is not known.",
                    "See the checks of the shell.")));
    return MISSING.orOk(
        checks, "The agent's shell finds every program that a login or interactive shell does.");
  }

  private Optional<DoctorCheck> shadowed(String tool) {
    Map<Path, Path> byFile = new LinkedHashMap<>();
    shell
        .agent()
        .findPrograms(tool)
        .forEach(found -> byFile.putIfAbsent(FileOps.real(found), found));
    List<Path> all = List.copyOf(byFile.values());
    if (all.isEmpty()) {
      return Optional.empty();
    }
    String first = ProgramLocations.describe(all.getFirst());
    Optional<Path> users =
        shell.usersOwn(tool).filter(own -> !FileOps.real(own).equals(FileOps.real(all.getFirst())));
    if (users.isPresent()) {
      return Optional.of(
          SHADOWED.warn(
              "For %s the agent gets %s, but your own shell gets %s."
                  .formatted(tool, first, ProgramLocations.describe(users.get())),
              "To give the agent yours, put `%s` %s."
                  .formatted(ProgramLocations.putFirst(users.get()), shell.placeForSettings())));
    }
    return all.size() == 1
        ? Optional.empty()
        : Optional.of(
            SHADOWED.warn(
                "%s shadows %s."
                    .formatted(
                        first,
                        Wording.list(
                            all.stream().skip(1).map(ProgramLocations::describe).toList(), 3)),
                "If the second is the one that is meant, put `%s` %s."
                    .formatted(ProgramLocations.putFirst(all.get(1)), shell.placeForSettings())));
  }
}
