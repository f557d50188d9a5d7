package dev.sanityeval.cli;

import java.util.Set;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** All commands. */
@Command(
    name = "sanity",
    description = "Runs coding agents on real tasks in a sandbox, and grades them test by test.",
    footer = {
      "",
      "Examples:",
      "  sanity eval --agent reference",
      "  sanity help eval",
      "",
      "Exit codes:  0 done, 1 a check failed, 2 wrong input,",
      "             3 the environment or the provider failed, 130 interrupted"
    },
    subcommands = {
      EvalCommand.class,
      BatchCommand.class,
      TestCommand.class,
      ListCommand.class,
      AgentsCommand.class,
      InitCommand.class,
      RunCommand.class,
      ShowCommand.class,
      CompareCommand.class,
      ReportCommand.class,
      WorkerCommand.class,
      MergeCommand.class,
      VerifyCommand.class,
      ExportCommand.class,
      TriageCommand.class,
      TaskCommand.class,
      PolicyCommand.class,
      ToolchainCommand.class,
      DoctorCommand.class,
      ConfigCommand.class,
      CleanCommand.class,
      CompletionCommand.class,
      VersionCommand.class,
      HelpCommand.class
    })
final class SanityCommand extends GlobalFlags {
  private static final Set<Class<?>> ABOUT_THE_OTHERS =
      Set.of(HelpCommand.class, CompletionCommand.class);

  /** Describing every command takes longer than running a short one, so it may have just one. */
  static CommandLine parserFor(String... args) {
    for (Class<?> command : SanityCommand.class.getAnnotation(Command.class).subcommands()) {
      if (args.length > 0
          && args[0].equals(command.getAnnotation(Command.class).name())
          && !ABOUT_THE_OTHERS.contains(command)) {
        return new CommandLine(new GlobalFlags()).setCommandName("sanity").addSubcommand(command);
      }
    }
    return new CommandLine(new SanityCommand());
  }
}
