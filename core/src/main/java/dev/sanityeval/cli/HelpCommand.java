package dev.sanityeval.cli;

import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.support.errors.InputException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code sanity help}. picocli's own has a -h that clashes with the one every command inherits. */
@Command(
    name = "help",
    description = "Show the help of a command.",
    footer = {"  sanity help eval", "  sanity help task from-git"})
final class HelpCommand implements CliCommand {
  @Parameters(paramLabel = "COMMAND", description = "Default: sanity itself.")
  List<String> names = new ArrayList<>();

  @Spec CommandSpec spec;

  @Override
  public int run(CommandContext context, Terminal terminal) {
    CommandLine command = spec.root().commandLine();
    for (String name : names) {
      Map<String, CommandLine> known = command.getSubcommands();
      command = known.get(name);
      if (command == null) {
        throw new InputException(Cli.unknown("command", name, known.keySet()));
      }
    }
    command.usage(terminal.out());
    return ExitCode.DONE;
  }
}
