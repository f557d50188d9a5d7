package dev.sanityeval.cli;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The flags that every command takes. */
@Command(
    name = "sanity",
    description = "Runs coding agents on real tasks in a sandbox, and grades them test by test.",
    footer = {
      "",
      "Start with:  sanity eval --agent reference",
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
      MergeCommand.class,
      VerifyCommand.class,
      ExportCommand.class,
      TriageCommand.class,
      TaskCommand.class,
      PolicyCommand.class,
      ToolchainCommand.class,
      ConfigCommand.class,
      CleanCommand.class,
      CompletionCommand.class,
      VersionCommand.class,
      HelpCommand.class
    })
final class SanityCommand {
  @Option(
      names = "--config",
      paramLabel = "FILE",
      scope = ScopeType.INHERIT,
      description = "Read this in place of ./sanity.toml.")
  @Nullable String config;

  @Option(
      names = "--tasks-dir",
      paramLabel = "DIR",
      scope = ScopeType.INHERIT,
      description = "Use these tasks in place of the built-in ones.")
  @Nullable String tasksDir;

  @Option(
      names = {"-v", "--verbose"},
      scope = ScopeType.INHERIT,
      description = "Also log each process that is started.")
  boolean verbose;

  @Option(
      names = {"-h", "--help"},
      scope = ScopeType.INHERIT,
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  @Option(names = "--version", description = "The same as the version command.")
  boolean version;
}
