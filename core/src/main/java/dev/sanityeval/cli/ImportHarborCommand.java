package dev.sanityeval.cli;

import dev.sanityeval.config.Environment;
import dev.sanityeval.importer.HarborImport;
import dev.sanityeval.importer.Imported;
import dev.sanityeval.run.Context;
import java.io.IOException;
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
    footer = {"", "Examples:", "  sanity task import harbor harbor-tasks -o tasks"})
final class ImportHarborCommand implements Action {
  @Parameters(paramLabel = "DIR", description = "A task, or a folder of tasks.")
  String from;

  @Mixin ImportFlags flags;

  @Override
  public int run(Context context, Terminal terminal) throws IOException {
    Environment environment = context.environment();
    List<Imported> all =
        HarborImport.run(
            environment.path(from), flags.to(context), environment, flags.listener(terminal));
    return flags.conclude(
        all, "task", "Prove them with: sanity task check --sandbox docker", context, terminal);
  }
}
