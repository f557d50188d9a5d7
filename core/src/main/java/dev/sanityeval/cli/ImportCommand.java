package dev.sanityeval.cli;

import picocli.CommandLine.Command;

/** {@code sanity task import}. */
@Command(
    name = "import",
    description = "Turn another benchmark's tasks into ours.",
    subcommands = {ImportExercismCommand.class, ImportHarborCommand.class},
    footer = {
      "",
      "Examples:",
      "  sanity task import exercism polyglot-benchmark -o polyglot",
      "  sanity task import harbor harbor-tasks -o tasks"
    })
final class ImportCommand {}
