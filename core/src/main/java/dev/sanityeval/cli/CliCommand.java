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

  /** Reports any problems of the command line, and otherwise runs the command. */
  default int run(CommandContext context, Terminal terminal, Problems problems) throws IOException {
    problems.throwIfAny();
    return run(context, terminal);
  }

  /** A command that reports the problems of its input together with the command line's. */
  interface CollectsProblems extends CliCommand {
    @Override
    default int run(CommandContext context, Terminal terminal) throws IOException {
      return run(context, terminal, new Problems());
    }

    @Override
    int run(CommandContext context, Terminal terminal, Problems problems) throws IOException;
  }
}
