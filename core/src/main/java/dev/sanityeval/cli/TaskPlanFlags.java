package dev.sanityeval.cli;

import dev.sanityeval.domain.run.ClusterAddress;
import dev.sanityeval.domain.run.RunConfig;
import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.eval.ClusterProvider;
import dev.sanityeval.eval.ExecutionTarget;
import dev.sanityeval.eval.store.RunStore;
import dev.sanityeval.support.errors.Problems;
import dev.sanityeval.support.io.Blake3;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.Json;
import java.nio.file.Path;
import java.util.Optional;
import java.util.UUID;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags of a plan whose trials are tasks: those of {@code eval} and {@code batch}. */
final class TaskPlanFlags extends PlanFlags {
  @Mixin ForTasks forTasks;

  @Mixin ClusterFlags cluster;

  @Option(names = "--local", description = "With --resume: finish a cluster's run on this machine.")
  boolean local;

  @Override
  ForTasks forTasks() {
    return forTasks;
  }

  @Override
  ExecutionTarget target(CommandContext context, Problems problems) {
    String id = UUID.randomUUID().toString();
    ClusterAddress earlier = null;
    if (resume != null) {
      Path folder = FileOps.real(resume);
      Path first = RunStore.runFolders(folder).getFirst();
      RunConfig config = RunStore.readConfig(first);
      // A run that began on one machine has no id, and needs the same one each time. It comes from
      // the file as stored, so that a later release, whose record has more fields, agrees on it.
      String stored = RunStore.readConfigText(first);
      id = Blake3.key(folder.toString(), Json.compact(Json.parse(stored).orElseThrow()));
      earlier = local ? null : config.cluster();
      if (config.cases() != null && cluster.address != null) {
        problems.add("--temporal", "a cluster runs tasks, and not cases. Leave the flag out.");
      }
      if (config.shard() != null && cluster.address != null) {
        problems.add("--temporal", "a shard runs on one machine. Leave the flag out.");
      }
    }
    Optional<ClusterAddress> address =
        cluster.resolve(id, earlier, context.environment(), problems);
    if (address.isEmpty()) {
      return ExecutionTarget.LOCAL;
    }
    if (shard != null || local) {
      problems.add("--temporal", "cannot go with --shard or --local. Give one.");
    }
    if (sandbox.backend != null) {
      problems.add("--sandbox", "on a cluster, the workers choose it. Give it to `sanity worker`.");
    }
    problems.throwIfAny();
    return ClusterProvider.load().connect(context, address.get());
  }
}
