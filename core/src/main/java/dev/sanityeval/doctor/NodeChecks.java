package dev.sanityeval.doctor;

import dev.sanityeval.config.Environment;
import dev.sanityeval.problem.Wording;
import dev.sanityeval.process.Shell;
import dev.sanityeval.triage.Layer;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.regex.Pattern;

/** What stops Node's tools for an agent alone: a question with no terminal, and injected hooks. */
record NodeChecks(UserShell shell) {
  private static final Check.Kind TERMINAL =
      new Check.Kind("permission.terminal", Layer.PERMISSION);
  private static final Check.Kind HOOKS =
      new Check.Kind("permission.node_options", Layer.PERMISSION);

  private static final Pattern HOOK =
      Pattern.compile(
          "(?<!\\S)(?:-r|--require|--import|--(?:experimental[-_])?loader)(?:=|\\s+)((?:\"[^\"]*+\"|[^\\s\"])++)");
  private static final String CI_FIX = "Give that one command the answer: `CI=true pnpm install`.";

  List<Check> all() throws IOException {
    return List.of(terminal(), hooks());
  }

  private Check terminal() throws IOException {
    Environment agent = shell.agent();
    if (!Files.exists(agent.path("node_modules"))
        || !Files.exists(agent.path("pnpm-lock.yaml"))
        || agent.findProgram("pnpm").isEmpty()) {
      return TERMINAL.ok("There is no pnpm with a node_modules of its own to ask about.");
    }
    if (shell.view().filter(View::overlays).isEmpty()) {
      return TERMINAL.unchecked(
          "whether pnpm asks before it rebuilds node_modules, which takes a writable throw-away view.",
          CI_FIX);
    }
    Probe.Answer answer =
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
      return TERMINAL.fail("`pnpm install` needs a terminal: " + Probe.excerpt(asked), CI_FIX);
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

  private Check hooks() throws IOException {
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
      Probe.Answer answer = shell.run("node -e 0");
      if (!answer.succeeded() && shell.run("unset NODE_OPTIONS; node -e 0").succeeded()) {
        List<String> errors =
            answer.out().lines().filter(Pattern.compile("^\\w*Error\\b").asPredicate()).toList();
        return HOOKS.fail(
            what
                + ", and node "
                + (answer.timedOut()
                    ? shell.probe().silence() + "."
                    : "fails with it: "
                        + (errors.isEmpty() ? answer.excerpt() : Probe.excerpt(errors))),
            without(hooks.isEmpty() ? "" : rest));
      }
    }
    return hooks.isEmpty()
        ? HOOKS.ok(what + ", which loads no hook.")
        : HOOKS.warn(what + ".", without(rest));
  }

  private static String without(String rest) {
    return "Leave it out for the one command that it breaks: `%s COMMAND`. Keep it for the shell, since whatever set it relies on it."
        .formatted(rest.isEmpty() ? "env -u NODE_OPTIONS" : "NODE_OPTIONS=" + Shell.quote(rest));
  }
}
