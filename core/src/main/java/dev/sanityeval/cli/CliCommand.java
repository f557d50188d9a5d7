package dev.sanityeval.cli;

import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.support.errors.Problems;
import java.io.IOException;

/** One command, with its flags filled in. */
interface CliCommand {
  /**
   * @return an {@link ExitCode}
   */
  int run(CommandContext context, Terminal terminal) throws IOException;

  /** Runs only if the command line had no fault, unless the command can add more to the list. */
  default int run(CommandContext context, Terminal terminal, Problems problems) throws IOException {
    problems.throwIfAny();
    return run(context, terminal);
  }

  /** A command that adds the faults of its input to those of the command line, and lists all. */
  interface CollectsProblems extends CliCommand {
    @Override
    default int run(CommandContext context, Terminal terminal) throws IOException {
      return run(context, terminal, new Problems());
    }

    @Override
    int run(CommandContext context, Terminal terminal, Problems problems) throws IOException;
  }
}
