package dev.sanityeval.cli;

import static java.util.Objects.requireNonNullElse;

import dev.sanityeval.domain.run.ClusterAddress;
import dev.sanityeval.domain.run.ScheduleOptions;
import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.eval.ClusterProvider;
import dev.sanityeval.support.errors.Problems;
import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code sanity worker}. */
@Command(
    name = "worker",
    description = {
      "Run trials for `eval --temporal`, with this machine's agents and keys, until stopped.",
      "A run may use --no-sandbox, or a flag that gives an agent more, only if its workers have it too."
    },
    sortOptions = false,
    abbreviateSynopsis = true,
    footer = {
      "  sanity worker --temporal HOST:7233 --store /mnt/shared/sanity --parallel 8",
      "  sanity worker --temporal HOST:7233 --tls --store s3://BUCKET/sanity"
    })
final class WorkerCommand implements CliCommand {
  @Mixin ClusterFlags cluster;

  @Option(
      names = "--parallel",
      paramLabel = "N",
      description = "Trials at a time. Default: one for each core.")
  @Nullable Integer parallel;

  @Mixin SandboxFlags sandbox;
  @Mixin CapabilityFlags capabilities;

  @Override
  public int run(CommandContext context, Terminal terminal) throws IOException {
    Problems problems = new Problems();
    sandbox.check(problems);
    int slots = requireNonNullElse(parallel, Runtime.getRuntime().availableProcessors());
    ScheduleOptions.checkParallel(slots, problems);
    if (cluster.address == null) {
      problems.add(
          "--temporal", "is missing. Name the Temporal server, as in --temporal localhost:7233.");
      problems.throwIfAny();
    }
    Optional<ClusterAddress> address = cluster.resolve("", null, context.environment(), problems);
    problems.throwIfAny();
    var limits = new ClusterProvider.WorkerLimits(slots, sandbox.none, capabilities.capabilities());
    ClusterProvider.load().runWorker(context, address.orElseThrow(), limits);
    return ExitCode.DONE;
  }
}
