package dev.sanityeval.cli;

import dev.sanityeval.domain.run.TaskOptions;
import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.eval.plan.BatchFile;
import dev.sanityeval.eval.plan.RunOptions;
import dev.sanityeval.eval.plan.RunRequest;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Problems;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code sanity batch}. */
@Command(
    name = "batch",
    description = "Run the plan in a TOML file, which --config names.",
    sortOptions = false,
    abbreviateSynopsis = true,
    footer = {
      "  sanity batch --config plan.toml --dry-run",
      "  sanity --config settings.toml batch --config plan.toml"
    })
final class BatchCommand implements CliCommand.CollectsProblems {
  @Mixin TaskPlanFlags flags;

  /** The last --config. One before it names the settings, as for any command. */
  @Nullable Path file;

  @Override
  public int run(CommandContext context, Terminal terminal, Problems problems) throws IOException {
    RunOptions options =
        flags.options(null, new ModelFlags(), TaskOptions.NONE, null, context, problems);
    if (file == null && flags.resume == null) {
      throw new InputException(
          "--config: is missing. Name a TOML file with a [[runs]] table for each agent.");
    }
    List<RunRequest> requests =
        file == null
            ? RunRequest.split(options, flags.repeat, problems)
            : BatchFile.read(file, context.environment(), options, flags.repeat, problems);
    return new PlanRunner(flags, context, terminal).run(requests, problems);
  }
}
