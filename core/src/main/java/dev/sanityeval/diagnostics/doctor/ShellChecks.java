package dev.sanityeval.diagnostics.doctor;

import dev.sanityeval.results.toolerrors.FailureLayer;
import dev.sanityeval.support.errors.Wording;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Which start-up files are read, and those that fail, prompt or write. */
record ShellChecks(UserShell shell) {
  static final String VIEW_FIX = "On Linux, get bubblewrap to work: see harness.sandbox.";

  private static final DoctorCheck.Kind FILES =
      new DoctorCheck.Kind("shell.files", FailureLayer.SHELL);
  private static final DoctorCheck.Kind ERRORS =
      new DoctorCheck.Kind("shell.errors", FailureLayer.SHELL);
  private static final DoctorCheck.Kind PROMPTS =
      new DoctorCheck.Kind("shell.prompts", FailureLayer.SHELL);
  private static final DoctorCheck.Kind WRITES =
      new DoctorCheck.Kind("shell.writes", FailureLayer.SHELL);

  private static final String GUARD = "`if [ -t 0 ]; then ...; fi`";

  /** What any interactive shell says when it has no terminal. */
  private static final Pattern NO_JOBS =
      Pattern.compile(
          "cannot set terminal process group|no job control|can't access tty|^(exit|logout)$");

  private static final Pattern WANTS_TERMINAL =
      Pattern.compile(
          "(?i)/dev/tty|can't open terminal|not a (tty|terminal)|terminal is required|ioctl for device");
  private static final Pattern REFUSED_WRITE =
      Pattern.compile("(?i)read-only file system|cannot rehash");
  private static final Pattern AT_A_LINE =
      Pattern.compile("/[^:]*:(?:\\w+:|\\.:)? ?(line )?\\d+: ");

  List<DoctorCheck> all() {
    if (shell.program().isEmpty()) {
      return List.of(
          FILES.fail(
              "SHELL is %s, which is no program."
                  .formatted(shell.agent().get("SHELL").orElse("not set")),
              "Name one that exists: `export SHELL=/bin/bash`."));
    }
    if (shell.view().isEmpty()) {
      return List.of(
          FILES.unchecked(
              "start-up files are run only in a throw-away view, which needs bubblewrap.",
              VIEW_FIX));
    }
    List<DoctorCheck> checks = new ArrayList<>(List.of(files()));
    checks.addAll(each(ERRORS, this::errors, "No start-up file fails or prints."));
    checks.addAll(each(PROMPTS, this::prompts, "No start-up file prompts."));
    List<DoctorCheck> writes =
        each(WRITES, this::writes, "No start-up file writes to HOME or the project.");
    checks.addAll(
        shell.view().get().overlays() || writes.getFirst().status() != DoctorCheck.Status.OK
            ? writes
            : List.of(
                WRITES.unchecked(
                    "the view is read-only, so a write that fails in silence is not seen.",
                    "It takes bubblewrap 0.11 on Linux 5.11, no mount inside HOME or the project, and a TMPDIR that is not itself an overlay.")));
    return checks;
  }

  /** What one start shows: a phrase about the shell, and what to do. */
  private record Fault(String phrase, String fix, boolean grave) {}

  /** A fault that several kinds of shell share is told once, for the one that matters most. */
  private List<DoctorCheck> each(
      DoctorCheck.Kind kind, Function<UserShell.Start, Optional<Fault>> look, String well) {
    Map<String, DoctorCheck> found = new LinkedHashMap<>();
    for (UserShell.Start start : shell.starts()) {
      look.apply(start)
          .ifPresent(fault ->
              found.putIfAbsent(
                  fault.phrase(),
                  kind.fault(
                      fault.grave(),
                      "In " + start.mode().title + ", " + fault.phrase(),
                      fault.fix())));
    }
    if (found.isEmpty()
        && shell.starts().stream().anyMatch(start -> start.environment().isEmpty())) {
      return List.of(kind.unchecked("start-up does not reach its end.", "See shell.errors."));
    }
    return kind.orOk(List.copyOf(found.values()), well);
  }

  private DoctorCheck files() {
    Path program = shell.program().orElseThrow();
    List<String> sentences = new ArrayList<>();
    for (UserShell.Start start : shell.starts()) {
      if (start.trace().isEmpty()) {
        return FILES.unchecked(
            program + " does not say which start-up files it reads.",
            "For the shell that your agent uses, run `SHELL=/bin/bash sanity doctor`, or the same with zsh.");
      }
      List<String> files = start.trace().get().files();
      sentences.add(
          start.mode().title + " reads " + (files.isEmpty() ? "no file" : Wording.list(files, 8)));
    }
    return FILES.ok(program + ": " + String.join("; ", sentences) + ".");
  }

  private Optional<Fault> errors(UserShell.Start start) {
    List<String> said =
        complaints(start)
            .filter(WANTS_TERMINAL.asPredicate().or(REFUSED_WRITE.asPredicate()).negate())
            .toList();
    if (start.environment().isEmpty()) {
      String at =
          start.trace().flatMap(ShellStartupTrace::last).map(place -> " at " + place).orElse("");
      return Optional.of(
          new Fault(
              "no command runs: start-up %s%s.%s"
                  .formatted(
                      start.noise().timedOut()
                          ? shell.probe().silence()
                          : "ends the shell with code " + start.noise().code(),
                      at,
                      said.isEmpty() ? "" : " It said: " + ProgramProbe.excerpt(said)),
              "Correct that line, or keep it for terminals: "
                  + GUARD
                  + ". To leave a file early, use `return`, not `exit` or `exec`.",
              start.mode() != UserShell.Mode.INTERACTIVE));
    }
    List<String> failures =
        said.stream()
            .filter(AT_A_LINE.asPredicate().or(line -> line.startsWith("bash: ")))
            .toList();
    if (!failures.isEmpty()) {
      return Optional.of(
          new Fault(
              "a start-up file fails: " + ProgramProbe.excerpt(failures),
              "Correct that line, or run it only where what it needs exists: `if command -v PROGRAM >/dev/null; then ...; fi`.",
              start.mode() != UserShell.Mode.INTERACTIVE));
    }
    // A greeting is at home in an interactive shell.
    String printed =
        ProgramProbe.excerpt(
            Stream.concat(
                    said.stream(),
                    start
                        .noise()
                        .out()
                        .lines()
                        .filter(_ -> start.mode() != UserShell.Mode.INTERACTIVE))
                .toList());
    return printed.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new Fault(
                "start-up prints this before a command's own output: " + printed,
                "Correct the command that prints it, or keep it for terminals: " + GUARD + ".",
                false));
  }

  private Optional<Fault> prompts(UserShell.Start start) {
    String fix = "Ask only where someone can answer: " + GUARD + ".";
    boolean grave = start.mode() != UserShell.Mode.INTERACTIVE;
    if (start.readInput()) {
      String who =
          start
              .trace()
              .flatMap(trace ->
                  trace.first("read .*(-\\w*p |\\?)").or(() -> trace.first("(read|select)\\b")))
              .orElse("a start-up file");
      return Optional.of(
          new Fault(
              who + " reads from stdin, so it waits for an answer or takes a command's input.",
              fix,
              grave));
    }
    List<String> said = complaints(start).filter(WANTS_TERMINAL.asPredicate()).toList();
    return said.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new Fault("start-up needs a terminal: " + ProgramProbe.excerpt(said), fix, grave));
  }

  private Optional<Fault> writes(UserShell.Start start) {
    String what =
        shell.view().orElseThrow().overlays()
            ? Wording.list(start.written().stream().map(Path::toString).toList(), 5)
            : ProgramProbe.excerpt(complaints(start).filter(REFUSED_WRITE.asPredicate()).toList());
    if (what.isEmpty()) {
      return Optional.empty();
    }
    List<String> fixes = new ArrayList<>();
    start
        .trace()
        .flatMap(trace -> trace.first("(command )?\\w+env rehash"))
        .ifPresent(place ->
            fixes.add(
                "In "
                    + place.replaceFirst(":\\d+$", "")
                    + ", add --no-rehash, as in `eval \"$(pyenv init - --no-rehash)\"`."));
    if (what.contains("zcompdump")) {
      String at =
          start
              .trace()
              .flatMap(trace -> trace.first("compinit\\b"))
              .map(place -> "At " + place + ", keep")
              .orElse("Keep");
      fixes.add(
          at
              + " the completion dump out of HOME: `compinit -d \"${TMPDIR:-/tmp}/zcompdump-$UID\"`.");
    }
    if (fixes.size() < Math.max(1, start.written().size())) {
      fixes.add("Keep any command that writes for terminals: " + GUARD + ".");
    }
    return Optional.of(
        new Fault(
            "start-up writes, which an agent's sandbox may refuse: " + what,
            String.join(" ", fixes),
            false));
  }

  private static Stream<String> complaints(UserShell.Start start) {
    Map<String, String> places = start.trace().map(ShellStartupTrace::places).orElse(Map.of());
    // An interactive bash does not say where it failed.
    return start
        .noise()
        .err()
        .lines()
        .filter(line -> !line.isBlank())
        .filter(NO_JOBS.asPredicate().negate())
        .map(line ->
            places.containsKey(line) && !AT_A_LINE.matcher(line).find()
                ? line + " (at " + places.get(line) + ")"
                : line);
  }
}
