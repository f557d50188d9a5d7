package dev.sanityeval.cli;

import static java.util.Objects.requireNonNull;

import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.config.SandboxKind;
import dev.sanityeval.support.config.SigningKeyPaths;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Problems;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.Installation;
import dev.sanityeval.support.process.CancelledException;
import dev.sanityeval.support.process.JobControl;
import dev.sanityeval.support.process.Processes;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Collection;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParseResult;

/** Parses a command line, runs its command, and maps the outcome to an exit code. */
public final class Cli {
  private static final int MAX_LOG_LINES = 20;

  private final ProcessEnvironment environment;
  private final Terminal terminal;
  private final Clock clock;
  private final Processes processes;

  public Cli(ProcessEnvironment environment, Terminal terminal, Clock clock) {
    this.environment = SigningKeyPaths.withAbsoluteKeyPath(environment);
    this.terminal = terminal;
    this.clock = clock;
    this.processes = new Processes(terminal);
  }

  /** Stops the running command cleanly. Any thread may call it. */
  public void interrupt() {
    processes.cancel();
  }

  /** Stops this process and its children, as Ctrl-Z asks, and returns once they go on. */
  void suspend() {
    new JobControl(processes).suspend();
  }

  public int run(String... args) {
    try (Installation installation = new Installation()) {
      return dispatch(args, installation);
    } catch (InputException e) {
      report(e.problems());
      return ExitCode.WRONG_INPUT;
    } catch (CancelledException _) {
      terminal.info("Interrupted.");
      return ExitCode.INTERRUPTED;
    } catch (EnvironmentException e) {
      List<String> log = e.log().lines().toList();
      log.subList(Math.max(0, log.size() - MAX_LOG_LINES), log.size())
          .forEach(line -> terminal.info("  " + line));
      return fail(e.getMessage(), e);
    } catch (IOException e) {
      return fail(describe(e), e);
    } catch (UncheckedIOException e) {
      return fail(describe(requireNonNull(e.getCause())), e);
    } catch (RuntimeException e) {
      return fail("a bug in sanity: " + e + ". Please report it, with the output under -v.", e);
    }
  }

  private int dispatch(String[] args, Installation installation) throws IOException {
    CommandLine root =
        SanityCommand.parserFor(args)
            .setOut(terminal.out())
            .setErr(terminal.err())
            .setColorScheme(CommandLine.Help.defaultColorScheme(CommandLine.Help.Ansi.OFF))
            .registerConverter(Path.class, environment::path)
            .setExpandAtFiles(false)
            .setUnmatchedArgumentsAllowed(true);

    GlobalFlags global = root.getCommand();
    ParseResult parsed = root.parseArgs(args);
    terminal.setVerbose(global.verbose);
    Problems problems = new Problems();
    ParseResult last = parsed;
    for (ParseResult level = parsed; level != null; level = level.subcommand()) {
      level.errors().forEach(error -> problems.add(String.valueOf(error.getMessage())));
      rejectUnmatched(level, problems);
      last = level;
    }
    if (CommandLine.printHelpIfRequested(parsed)) {
      return ExitCode.DONE;
    }
    Object command = global.version ? new VersionCommand() : last.commandSpec().userObject();
    if (!(command instanceof CliCommand action)) {
      problems.throwIfAny();
      last.commandSpec().commandLine().usage(terminal.err());
      return ExitCode.WRONG_INPUT;
    }
    Path config = global.config;
    if (action instanceof BatchCommand batch) {
      batch.file = config;
      config =
          last.hasMatchedOption("--config") && parsed.hasMatchedOption("--config")
              ? environment.path(parsed.matchedOption("--config").stringValues().getFirst())
              : null;
    }
    CommandContext context =
        new CommandContext(
            environment,
            installation,
            processes,
            terminal,
            clock,
            config,
            global.tasksDir,
            SandboxKind.named(last.matchedOptionValue("--sandbox", "")).orElse(null));
    return action.run(context, terminal, problems);
  }

  private static void rejectUnmatched(ParseResult level, Problems problems) {
    CommandSpec spec = level.commandSpec();
    // Do not report a word that is probably the value of an unknown or invalid flag.
    boolean mayBeValue = !level.errors().isEmpty();
    for (String word : level.unmatched()) {
      if (word.startsWith("-")) {
        String flag = word.split("=", 2)[0];
        if (!spec.optionsMap().containsKey(flag)) {
          problems.add(unknown("flag", flag, spec.optionsMap().keySet()));
        }
      } else if (!mayBeValue && !spec.subcommands().isEmpty()) {
        problems.add(unknown("command", word, spec.subcommands().keySet()));
        return;
      } else if (!mayBeValue) {
        problems.add(
            "unexpected argument \"%s\". See `%s --help`.".formatted(word, spec.qualifiedName()));
      }
      mayBeValue = word.startsWith("-") && !word.contains("=");
    }
  }

  static String unknown(String what, String typed, Collection<String> known) {
    return "unknown %s \"%s\". %s".formatted(what, typed, Wording.suggest(typed, known));
  }

  private void report(List<String> problems) {
    if (problems.size() == 1) {
      terminal.info("error: " + problems.getFirst());
      return;
    }
    terminal.info("error: " + problems.size() + " problems:");
    for (int i = 0; i < problems.size(); i++) {
      terminal.info("  " + (i + 1) + ". " + problems.get(i));
    }
  }

  private static String describe(IOException e) {
    String what = Wording.describe(e);
    return what + (what.contains("No space left") ? ". Free some disk space, and try again." : "");
  }

  private int fail(String message, Exception cause) {
    // Ctrl-C reaches child processes too, and they may report it as a failure of their own.
    if (processes.isCancelled()) {
      terminal.info("Interrupted.");
      return ExitCode.INTERRUPTED;
    }
    if (terminal.isVerbose()) {
      cause.printStackTrace(terminal.err());
    }
    terminal.info("error: " + message);
    return ExitCode.ENVIRONMENT;
  }
}
