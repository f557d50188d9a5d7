package dev.sanityeval.cli;

import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.eval.EvalService;
import dev.sanityeval.eval.store.RunRecord;
import dev.sanityeval.results.merge.ShardMerger;
import dev.sanityeval.support.errors.Problems;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code sanity merge}. */
@Command(
    name = "merge",
    description = "Join the shards of a plan into one result.",
    sortOptions = false,
    footer = {
      "  sanity merge shard-1 shard-2 shard-3 -o results",
      "  sanity merge shards -o results --min-score 80"
    })
final class MergeCommand implements CliCommand {
  @Parameters(
      paramLabel = "DIR",
      arity = "1..*",
      description = "A folder that `eval --shard I/N` made, or a folder of those.")
  List<Path> shards;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "DIR",
      required = true,
      description = "A new folder for the result.")
  Path output = Path.of("");

  @Option(
      names = "--signer",
      paramLabel = "FINGERPRINT",
      description = "Refuse a shard that this key did not sign.")
  @Nullable String signer;

  @Mixin MinScoreFlag minimum;
  @Mixin JsonFlag json;

  @Override
  public int run(CommandContext context, Terminal terminal) throws IOException {

    Problems problems = new Problems();
    minimum.check(problems);

    List<RunRecord> runs =
        ShardMerger.merge(
            context, shards, output, VerifyCommand.pinned(signer, problems), problems);
    boolean cases = runs.getFirst().config().cases() != null;
    return new PlanOutcomeView(context, terminal, json.on, minimum.percent, cases)
        .show(new EvalService.Outcome(output, runs, List.of()));
  }
}
