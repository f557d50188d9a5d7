package dev.sanityeval.cli;

import picocli.CommandLine.Command;

/** {@code sanity task import}. */
@Command(
    name = "import",
    description = "Turn another benchmark's tasks into ours.",
    subcommands = {ImportExercismCommand.class, ImportHarborCommand.class})
final class ImportCommand {}
