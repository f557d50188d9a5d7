package dev.sanityeval.cli;

import dev.sanityeval.problem.InputException;
import dev.sanityeval.problem.Problems;
import dev.sanityeval.run.BatchFile;
import dev.sanityeval.run.Context;
import dev.sanityeval.run.EvalOptions;
import dev.sanityeval.run.Order;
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
      "",
      "Examples:",
      "  sanity batch --config plan.toml --dry-run",
      "  sanity --config settings.toml batch --config plan.toml"
    })
final class BatchCommand implements Action.Gathering {
  @Mixin TaskPlanFlags flags;

  /** The last --config. One before it names the settings, as for any command. */
  @Nullable Path file;

  @Override
  public int run(Context context, Terminal terminal, Problems problems) throws IOException {
    EvalOptions options = flags.options(context.environment(), problems);
    if (file == null && flags.resume == null) {
      throw new InputException(
          "--config: is missing. Name a TOML file with a [[runs]] table for each agent.");
    }
    List<Order> orders =
        file == null
            ? Order.split(options, flags.repeat, problems)
            : BatchFile.read(file, context.environment(), options, flags.repeat, problems);
    return new PlanRunner(flags, context, terminal).run(orders, problems);
  }
}
