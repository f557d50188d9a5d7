package dev.sanityeval.diagnostics.doctor;

import static java.util.Objects.requireNonNull;

import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.process.ShellQuoting;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The user's shell, started in a {@link ReadOnlySandbox} in each way that it is used. */
final class UserShell {
  private static final String SCRIPT = "SANITY_DOCTOR_SCRIPT";
  private static final String BEGIN = "\n--sanity doctor--\n";
  private static final String UNREAD = "stdin is unread";

  /** A way to start a shell. */
  enum Mode {
    AGENT("the agent's shell"),
    LOGIN("a login shell"),
    INTERACTIVE("an interactive shell");

    final String title;

    Mode(String title) {
      this.title = title;
    }
  }

  /**
   * What the start-up files did.
   *
   * @param noise what they printed
   * @param environment what they left; empty if the shell never came to its command
   * @param readInput whether they took a line from stdin
   * @param trace empty for a shell that cannot name files and lines
   */
  record Start(
      Mode mode,
      ProgramProbe.Answer noise,
      Optional<ProcessEnvironment> environment,
      boolean readInput,
      List<Path> written,
      Optional<ShellStartupTrace> trace) {}

  private final ProcessEnvironment inherited;
  private final Optional<Path> program;
  private final Optional<ReadOnlySandbox> view;
  private final ProgramProbe probe;
  private final Map<Mode, Start> starts = new EnumMap<>(Mode.class);

  UserShell(ProcessEnvironment inherited, Optional<ReadOnlySandbox> view, ProgramProbe probe)
      throws IOException {
    this.inherited = inherited;
    this.view = view;
    this.probe = probe;
    program =
        inherited
            .get("SHELL")
            .map(inherited::findProgram)
            .orElseGet(
                () -> inherited.findProgram("bash").or(() -> inherited.findProgram("/bin/sh")));
    if (view.isPresent() && program.isPresent()) {
      for (Mode mode : Mode.values()) {
        starts.put(mode, start(mode, view.get()));
      }
    }
  }

  private Start start(Mode mode, ReadOnlySandbox in) throws IOException {
    Map<String, String> script =
        script("! read -r _ || printf '" + UNREAD + "\\0'; command -p env -0");
    ReadOnlySandbox.Result visit = in.run(command(mode, false), script, "\n", false);
    ProgramProbe.Answer answer = visit.answer();
    List<String> parts = List.of(answer.out().split(BEGIN, 2));
    Optional<ShellStartupTrace> trace = Optional.empty();
    Optional<String> prompt = ShellStartupTrace.prompt(name());
    if (prompt.isPresent()) {
      // Root's bash takes no PS4 from the environment.
      Map<String, String> tracing = Map.of(SCRIPT, ":", "PS4", prompt.get());
      trace =
          Optional.of(
              ShellStartupTrace.parse(
                  in.run(command(mode, true), tracing, "\n", true).answer().err()));
    }
    return new Start(
        mode,
        new ProgramProbe.Answer(answer.code(), parts.getFirst(), answer.err()),
        parts.size() == 2 ? Optional.of(variables(parts.getLast())) : Optional.empty(),
        parts.size() == 2 && !parts.getLast().startsWith(UNREAD),
        visit.written(),
        trace);
  }

  private ProcessEnvironment variables(String listing) {
    Map<String, String> variables = new HashMap<>();
    Pattern.compile("\0")
        .splitAsStream(listing)
        .map(entry -> entry.split("=", 2))
        .filter(pair -> pair.length == 2)
        .forEach(pair -> variables.put(pair[0], pair[1]));
    return new ProcessEnvironment(variables, inherited.workingDir());
  }

  private List<String> command(Mode mode, boolean traced) {
    List<String> command = new ArrayList<>(List.of(program.orElseThrow().toString()));
    // A bash that is both reads ~/.bashrc only if a profile says so.
    if (mode == Mode.LOGIN || (mode == Mode.INTERACTIVE && !name().equals("bash"))) {
      command.add("-l");
    }
    if (mode == Mode.INTERACTIVE) {
      command.add("-i");
    }
    if (traced) {
      command.add("-x");
    }
    // This line means the same to fish.
    command.addAll(List.of("-c", "exec /bin/sh -c \"$" + SCRIPT + "\""));
    return command;
  }

  private static Map<String, String> script(String text) {
    return Map.of(
        SCRIPT, "unset " + SCRIPT + "; printf %s " + ShellQuoting.quote(BEGIN) + "; " + text);
  }

  /**
   * Runs a POSIX script as an agent would, with stderr joined to stdout. With no view, or with
   * start-up files that never end, it runs without them.
   */
  ProgramProbe.Answer run(String text) throws IOException {
    Map<String, String> script = script("exec 2>&1; " + text);
    List<String> bare = List.of("/bin/sh", "-c", requireNonNull(script.get(SCRIPT)));
    ProgramProbe.Answer answer =
        view.isEmpty()
            ? probe.run(bare, inherited, "")
            : view.get()
                .run(
                    environment(Mode.AGENT).isPresent() ? command(Mode.AGENT, false) : bare,
                    script,
                    "",
                    false)
                .answer();
    int begin = answer.out().indexOf(BEGIN);
    return begin < 0
        ? answer
        : new ProgramProbe.Answer(
            answer.code(), answer.out().substring(begin + BEGIN.length()), "");
  }

  /** The variables of an agent's commands, as far as they are known. */
  ProcessEnvironment agent() {
    return environment(Mode.AGENT).orElse(inherited);
  }

  Optional<ProcessEnvironment> environment(Mode mode) {
    return Optional.ofNullable(starts.get(mode)).flatMap(Start::environment);
  }

  /** The program of this name that the user gets in a terminal. */
  Optional<Path> usersOwn(String name) {
    return Stream.of(Mode.INTERACTIVE, Mode.LOGIN)
        .flatMap(mode -> environment(mode).flatMap(own -> own.findProgram(name)).stream())
        .min(
            Comparator.comparing(found ->
                agent()
                    .findProgram(name)
                    .map(FileOps::real)
                    .equals(Optional.of(FileOps.real(found)))));
  }

  /** Where a line must stand for the agent's shell to get it, as the end of a sentence. */
  String placeForSettings() {
    return switch (name()) {
      case "zsh" -> "in ~/.zshenv";
      default ->
          inherited
              .get("BASH_ENV")
              .filter(_ -> name().equals("bash"))
              .map(file -> "in " + file)
              .orElse("in the shell that starts the agent");
    };
  }

  Collection<Start> starts() {
    return starts.values();
  }

  Optional<Path> program() {
    return program;
  }

  Optional<ReadOnlySandbox> view() {
    return view;
  }

  ProgramProbe probe() {
    return probe;
  }

  private String name() {
    return program.map(FileOps::name).orElse("");
  }
}
