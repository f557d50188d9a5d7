package dev.sanityeval.cli;

import dev.sanityeval.authoring.draft.ImportResult;
import dev.sanityeval.authoring.harbor.HarborImporter;
import dev.sanityeval.environment.CommandContext;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code sanity task import harbor}. */
@Command(
    name = "harbor",
    description = {
      "Import tasks in Harbor's format. They run in Docker or Podman.",
      "Nothing is built or run until `task check`."
    },
    footer = "  sanity task import harbor harbor-tasks -o tasks")
final class ImportHarborCommand implements CliCommand {
  @Parameters(paramLabel = "DIR", description = "A task, or a folder of tasks.")
  Path from;

  @Mixin ImportFlags flags;

  @Override
  public int run(CommandContext context, Terminal terminal) throws IOException {

    List<ImportResult> all =
        HarborImporter.run(
            from, flags.to(context), context.environment(), flags.listener(terminal));
    return flags.conclude(
        all, "task", "Check them with: sanity task check --sandbox docker", context, terminal);
  }
}
