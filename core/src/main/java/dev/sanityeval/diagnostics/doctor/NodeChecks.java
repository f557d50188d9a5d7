package dev.sanityeval.diagnostics.doctor;

import dev.sanityeval.results.toolerrors.FailureLayer;
import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.process.ShellQuoting;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.regex.Pattern;

/** What stops Node's tools for an agent alone: a question with no terminal, and injected hooks. */
record NodeChecks(UserShell shell) {
  private static final DoctorCheck.Kind TERMINAL =
      new DoctorCheck.Kind("permission.terminal", FailureLayer.PERMISSION);
  private static final DoctorCheck.Kind HOOKS =
      new DoctorCheck.Kind("permission.node_options", FailureLayer.PERMISSION);

  private static final Pattern HOOK =
      Pattern.compile(
          "(?<!\\S)(?:-r|--require|--import|--(?:experimental[-_])?loader)(?:=|\\s+)((?:\"[^\"]*+\"|[^\\s\"])++)");
  private static final String CI_FIX = "Give that one command the answer: `CI=true pnpm install`.";

  List<DoctorCheck> all() throws IOException {
    return List.of(terminal(), hooks());
  }

  private DoctorCheck terminal() throws IOException {
    ProcessEnvironment agent = shell.agent();
    if (!Files.exists(agent.path("node_modules"))
        || !Files.exists(agent.path("pnpm-lock.yaml"))
        || agent.findProgram("pnpm").isEmpty()) {
      return TERMINAL.ok("There is no pnpm with a node_modules of its own to ask about.");
    }
    if (shell.view().filter(ReadOnlySandbox::overlays).isEmpty()) {
      return TERMINAL.unchecked(
          "whether pnpm asks before it rebuilds node_modules, which takes a writable throw-away view.",
          CI_FIX);
    }
    ProgramProbe.Answer answer =
        shell.run(
            RuntimeChecks.AS_INSTALLED
                + "pnpm install --offline --ignore-scripts --ignore-pnpmfile");
    List<String> asked =
        answer
            .out()
            .lines()
            .filter(Pattern.compile("NO_TTY|will be removed and reinstalled").asPredicate())
            .toList();
    if (!asked.isEmpty()) {
      return TERMINAL.fail(
          "`pnpm install` needs a terminal: " + ProgramProbe.excerpt(asked), CI_FIX);
    }
    return answer.succeeded()
        ? TERMINAL.ok("`pnpm install` asks nothing.")
        : TERMINAL.unchecked(
            "with no network, `pnpm install` "
                + (answer.timedOut()
                    ? shell.probe().silence() + "."
                    : "stopped for another cause: " + answer.excerpt()),
            "If it asks a question, run `CI=true pnpm install`.");
  }

  private DoctorCheck hooks() throws IOException {
    String options = shell.agent().get("NODE_OPTIONS").orElse("");
    if (options.isBlank()) {
      return HOOKS.ok("NODE_OPTIONS is not set.");
    }
    List<String> hooks = HOOK.matcher(options).results().map(found -> found.group(1)).toList();
    String rest = Wording.oneLine(HOOK.matcher(options).replaceAll(""));
    String what =
        hooks.isEmpty()
            ? "NODE_OPTIONS is " + rest
            : "NODE_OPTIONS loads " + String.join(", ", hooks) + " into every Node process";
    if (shell.view().isPresent() && shell.agent().findProgram("node").isPresent()) {
      ProgramProbe.Answer answer = shell.run("node -e 0");
      if (!answer.succeeded() && shell.run("unset NODE_OPTIONS; node -e 0").succeeded()) {
        List<String> errors =
            answer.out().lines().filter(Pattern.compile("^\\w*Error\\b").asPredicate()).toList();
        return HOOKS.fail(
            what
                + ", and node "
                + (answer.timedOut()
                    ? shell.probe().silence() + "."
                    : "fails with it: "
                        + (errors.isEmpty() ? answer.excerpt() : ProgramProbe.excerpt(errors))),
            without(hooks.isEmpty() ? "" : rest));
      }
    }
    return hooks.isEmpty()
        ? HOOKS.ok(what + ", which loads no hook.")
        : HOOKS.warn(what + ".", without(rest));
  }

  private static String without(String rest) {
    return "Leave it out for the one command that it breaks: `%s COMMAND`. Keep it for the shell, since whatever set it relies on it."
        .formatted(
            rest.isEmpty() ? "env -u NODE_OPTIONS" : "NODE_OPTIONS=" + ShellQuoting.quote(rest));
  }
}
