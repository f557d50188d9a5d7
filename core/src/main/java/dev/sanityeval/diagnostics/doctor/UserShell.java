package dev.sanityeval.diagnostics.doctor;

import static java.util.Objects.requireNonNull;

import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.process.ShellQuoting;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The user's shell, started in a {@link ReadOnlySandbox} in each way that it is used. */
record UserShell(
    ProcessEnvironment inherited,
    Optional<Path> program,
    Optional<ReadOnlySandbox> sandbox,
    ProgramProbe probe,
    List<Startup> startups) {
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
   * @param output what they printed
   * @param environment the resulting variables; empty if the shell never reached its command
   * @param readInput whether they read a line from stdin
   * @param trace empty for a shell that cannot report files and lines
   */
  record Startup(
      Mode mode,
      ProgramProbe.Output output,
      Optional<ProcessEnvironment> environment,
      boolean readInput,
      List<Path> written,
      ShellStartupTrace trace) {}

  /** Finds the user's shell and, if there is a sandbox, starts it once in each mode. */
  static UserShell start(
      ProcessEnvironment inherited, Optional<ReadOnlySandbox> sandbox, ProgramProbe probe)
      throws IOException {
    Optional<Path> fallback =
        inherited.findProgram("bash").or(() -> inherited.findProgram("/bin/sh"));
    Optional<Path> program = inherited.get("SHELL").map(inherited::findProgram).orElse(fallback);
    UserShell shell = new UserShell(inherited, program, sandbox, probe, new ArrayList<>());
    if (sandbox.isPresent() && program.isPresent()) {
      for (Mode mode : Mode.values()) {
        shell.startups.add(shell.start(mode, sandbox.get()));
      }
    }
    return shell;
  }

  private Startup start(Mode mode, ReadOnlySandbox in) throws IOException {
    Map<String, String> script =
        script("! read -r _ || printf '" + UNREAD + "\\0'; command -p env -0");
    ReadOnlySandbox.Result result = in.run(command(mode, false), script, "\n", false);
    ProgramProbe.Output output = result.output();
    List<String> parts = List.of(output.out().split(BEGIN, 2));
    ShellStartupTrace trace = ShellStartupTrace.EMPTY;
    Optional<String> prompt = ShellStartupTrace.prompt(name());
    if (prompt.isPresent()) {
      // Root's bash takes no PS4 from the environment.
      Map<String, String> tracing = Map.of(SCRIPT, ":", "PS4", prompt.get());
      trace =
          ShellStartupTrace.parse(in.run(command(mode, true), tracing, "\n", true).output().err());
    }
    var printed = new ProgramProbe.Output(output.code(), parts.getFirst(), output.err());
    Optional<String> listing = parts.stream().skip(1).findFirst();
    boolean readInput = listing.isPresent() && !listing.get().startsWith(UNREAD);
    return new Startup(
        mode, printed, listing.map(this::variables), readInput, result.written(), trace);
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
    // An interactive login bash reads ~/.bashrc only if a profile says so.
    if (mode == Mode.LOGIN || (mode == Mode.INTERACTIVE && !name().equals("bash"))) {
      command.add("-l");
    }
    if (mode == Mode.INTERACTIVE) {
      command.add("-i");
    }
    if (traced) {
      command.add("-x");
    }
    // This syntax also works in fish.
    command.addAll(List.of("-c", "exec /bin/sh -c \"$" + SCRIPT + "\""));
    return command;
  }

  private static Map<String, String> script(String text) {
    return Map.of(
        SCRIPT, "unset " + SCRIPT + "; printf %s " + ShellQuoting.quote(BEGIN) + "; " + text);
  }

  /**
   * Runs a POSIX script as an agent would, with stderr joined to stdout. Skips the start-up files
   * if there is no sandbox, or if they never finish.
   */
  ProgramProbe.Output run(String text) throws IOException {
    Map<String, String> script = script("exec 2>&1; " + text);
    List<String> bare = List.of("/bin/sh", "-c", requireNonNull(script.get(SCRIPT)));
    List<String> command = environment(Mode.AGENT).isPresent() ? command(Mode.AGENT, false) : bare;
    ProgramProbe.Output output =
        sandbox.isEmpty()
            ? probe.run(bare, inherited, "")
            : sandbox.get().run(command, script, "", false).output();
    int begin = output.out().indexOf(BEGIN);
    return begin < 0
        ? output
        : new ProgramProbe.Output(
            output.code(), output.out().substring(begin + BEGIN.length()), "");
  }

  /** The variables of an agent's commands, as far as they are known. */
  ProcessEnvironment agent() {
    return environment(Mode.AGENT).orElse(inherited);
  }

  Optional<ProcessEnvironment> environment(Mode mode) {
    return startups.stream().filter(s -> s.mode == mode).findAny().flatMap(Startup::environment);
  }

  /** The program that the user gets in a terminal, preferring one that differs from the agent's. */
  Optional<Path> findInUserShell(String name) {
    Optional<Path> agents = agent().findProgram(name).map(FileOps::real);
    return Stream.of(Mode.INTERACTIVE, Mode.LOGIN)
        .flatMap(mode -> environment(mode).flatMap(own -> own.findProgram(name)).stream())
        .min(Comparator.comparing(found -> agents.equals(Optional.of(FileOps.real(found)))));
  }

  /** How to put a program's folder first on the agent's PATH, as the end of a sentence. */
  String pathFix(Path program) {
    String folder = ShellQuoting.quote(String.valueOf(program.getParent()));
    return "`export PATH=%s:\"$PATH\"` %s.".formatted(folder, settingsLocation());
  }

  /** Where a setting must go for the agent's shell to read it, such as "in ~/.zshenv". */
  String settingsLocation() {
    Optional<String> file = name().equals("bash") ? inherited.get("BASH_ENV") : Optional.empty();
    return "in "
        + (name().equals("zsh") ? "~/.zshenv" : file.orElse("the shell that starts the agent"));
  }

  boolean supportsTracing() {
    return ShellStartupTrace.prompt(name()).isPresent();
  }

  private String name() {
    return program.map(FileOps::name).orElse("");
  }
}
