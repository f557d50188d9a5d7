package dev.sanityeval.diagnostics.doctor;

import dev.sanityeval.diagnostics.doctor.CheckResults.Check;
import dev.sanityeval.results.toolerrors.FailureLayer;
import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.process.ShellQuoting;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.regex.Pattern;

/** Checks for Node failures that only an agent meets: TTY prompts, and NODE_OPTIONS hooks. */
record NodeChecks(UserShell shell) {
  private static final Pattern HOOK =
      Pattern.compile(
          "(?<!\\S)(?:-r|--require|--import|--(?:experimental[-_])?loader)(?:=|\\s+)((?:\"[^\"]*+\"|[^\\s\"])++)");
  private static final Pattern PNPM_PROMPT =
      Pattern.compile("NO_TTY|will be removed and reinstalled");
  private static final Pattern NODE_ERROR = Pattern.compile("^\\w*Error\\b");
  private static final String CI_FIX = "Skip the prompt for that command: `CI=true pnpm install`.";

  void run(CheckResults results) throws IOException {
    checkPnpmPrompt(results.check("permission.terminal", FailureLayer.PERMISSION));
    checkNodeOptions(results.check("permission.node_options", FailureLayer.PERMISSION));
  }

  private void checkPnpmPrompt(Check check) throws IOException {
    ProcessEnvironment agent = shell.agent();
    if (!Files.exists(agent.path("node_modules"))
        || !Files.exists(agent.path("pnpm-lock.yaml"))
        || agent.findProgram("pnpm").isEmpty()) {
      check.ok("There is no pnpm project with a node_modules folder to check.");
      return;
    }
    if (shell.sandbox().filter(ReadOnlySandbox::overlays).isEmpty()) {
      check.unchecked(
          "whether pnpm prompts before it rebuilds node_modules. That needs a sandbox with a writable overlay.",
          CI_FIX);
      return;
    }
    String install = "pnpm install --offline --ignore-scripts --ignore-pnpmfile";
    ProgramProbe.Output output = shell.run(RuntimeChecks.NO_DOWNLOADS + install);
    List<String> prompts = output.out().lines().filter(PNPM_PROMPT.asPredicate()).toList();
    if (!prompts.isEmpty()) {
      check.fail("`pnpm install` needs a terminal: " + ProgramProbe.excerpt(prompts), CI_FIX);
    } else if (output.succeeded()) {
      check.ok("`pnpm install` does not prompt.");
    } else {
      String why =
          output.timedOut()
              ? shell.probe().timeoutText() + "."
              : "failed for another reason: " + output.excerpt();
      check.unchecked(
          "with no network, `pnpm install` " + why, "If it prompts, run `CI=true pnpm install`.");
    }
  }

  private void checkNodeOptions(Check check) throws IOException {
    String options = shell.agent().get("NODE_OPTIONS").orElse("");
    if (options.isBlank()) {
      check.ok("NODE_OPTIONS is not set.");
      return;
    }
    List<String> hooks = HOOK.matcher(options).results().map(found -> found.group(1)).toList();
    String rest = Wording.oneLine(HOOK.matcher(options).replaceAll(""));
    String what =
        hooks.isEmpty()
            ? "NODE_OPTIONS is " + rest
            : "NODE_OPTIONS loads " + String.join(", ", hooks) + " into every Node process";
    if (shell.sandbox().isPresent() && shell.agent().findProgram("node").isPresent()) {
      ProgramProbe.Output output = shell.run("node -e 0");
      if (!output.succeeded() && shell.run("unset NODE_OPTIONS; node -e 0").succeeded()) {
        List<String> errors = output.out().lines().filter(NODE_ERROR.asPredicate()).toList();
        String error = errors.isEmpty() ? output.excerpt() : ProgramProbe.excerpt(errors);
        String how =
            output.timedOut() ? shell.probe().timeoutText() + "." : "fails with it: " + error;
        check.fail(what + ", and node " + how, overrideFix(hooks.isEmpty() ? "" : rest));
        return;
      }
    }
    if (hooks.isEmpty()) {
      check.ok(what + ", which loads no hook.");
    } else {
      check.warn(what + ".", overrideFix(rest));
    }
  }

  private static String overrideFix(String rest) {
    return "Leave it out for the one command that it breaks: `%s COMMAND`. Keep it for the shell, since whatever set it relies on it."
        .formatted(
            rest.isEmpty() ? "env -u NODE_OPTIONS" : "NODE_OPTIONS=" + ShellQuoting.quote(rest));
  }
}
