package dev.sanityeval.cli;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The flags that every command takes. {@link Cli} makes each {@code Path} flag absolute. */
class GlobalFlags {
  @Option(
      names = "--config",
      paramLabel = "FILE",
      scope = ScopeType.INHERIT,
      description = "Read this file instead of ./sanity.toml.")
  @Nullable Path config;

  @Option(
      names = "--tasks-dir",
      paramLabel = "DIR",
      scope = ScopeType.INHERIT,
      description = "Use these tasks instead of the built-in ones.")
  @Nullable Path tasksDir;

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
