package dev.sanityeval.results.merge;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import dev.sanityeval.domain.run.RunConfig;
import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.eval.EvalService;
import dev.sanityeval.eval.store.Journal;
import dev.sanityeval.eval.store.PlanFile;
import dev.sanityeval.eval.store.RunRecord;
import dev.sanityeval.eval.store.RunStore;
import dev.sanityeval.results.attest.KeyFingerprint;
import dev.sanityeval.results.attest.ResultFiles;
import dev.sanityeval.results.merge.FinishedShards.Part;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Problems;
import dev.sanityeval.support.io.DurableFiles;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.Json;
import dev.sanityeval.support.io.UnfinishedFolder;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Merges shards into the folder that an unsharded plan would have written. */
public final class ShardMerger {
  private ShardMerger() {}

  /**
   * It changes no shard.
   *
   * @param named shards, or folders of shards
   * @param signer the only one to accept; null accepts any, and none
   * @param problems the errors in the command line, to be reported with the others
   */
  public static List<RunRecord> merge(
      CommandContext context,
      List<Path> named,
      Path output,
      @Nullable KeyFingerprint signer,
      Problems problems)
      throws IOException {
    EvalService.Publisher publisher = ResultFiles.signed(context, problems);
    if (!UnfinishedFolder.mayBeFilled(output)) {
      problems.add(
          "--output",
          context.environment().show(output) + " is not an empty folder. Choose a new one.");
    }
    List<Part> parts = new FinishedShards(context, problems).read(named, signer);
    for (Part part : parts) {
      if (FileOps.real(output).startsWith(FileOps.real(part.folder()))) {
        throw new InputException(
            "--output: lies in the shard " + part.name() + ". Choose a folder outside it.");
      }
    }
    Part first = parts.getFirst();
    RunConfig earliest =
        parts.stream()
            .map(Part::common)
            .min(Comparator.comparing(RunConfig::createdAt))
            .orElseThrow();
    boolean isPlan = RunStore.isPlan(first.folder());
    try (UnfinishedFolder folder =
        UnfinishedFolder.begin(output, entry -> isMerged(entry, parts))) {
      for (int index = 0; index < first.runs().size(); index++) {
        context.processes().checkCancelled();
        int run = index;
        List<RunRecord> shards = parts.stream().map(part -> part.runs().get(run)).toList();
        join(shards, earliest, isPlan ? output.resolve(shards.getFirst().name()) : output);
      }
      if (isPlan) {
        DurableFiles.write(
            output.resolve(PlanFile.FILE), Json.pretty(RunStore.readPlan(first.folder())));
      }
      List<RunRecord> runs = RunStore.readAll(FileOps.real(output));
      publisher.publish(output, runs);
      folder.finish();
      return runs;
    }
  }

  /** Whether a merge of these shards writes an entry of that name, or a draft of one. */
  private static boolean isMerged(Path entry, List<Part> parts) {
    String name = FileOps.name(entry).replaceFirst("^\\.(.+)\\.partial$", "$1");
    return ResultFiles.OPTIONAL.contains(name)
        || parts.stream().anyMatch(part -> Files.exists(part.folder().resolve(name)));
  }

  /** The configuration comes last, so that what a crash leaves is not taken for a run. */
  private static void join(List<RunRecord> shards, RunConfig earliest, Path target)
      throws IOException {
    Map<String, RunConfig.PlannedTask> tasks = new HashMap<>();
    Set<String> folders = new HashSet<>();
    Path journal = Files.createDirectories(target).resolve(Journal.FILE);
    try (OutputStream lines = Files.newOutputStream(journal)) {
      for (RunRecord shard : shards) {
        for (RunConfig.PlannedTask task : shard.config().plan()) {
          if (tasks.put(task.id(), task) != null || !folders.add(task.folder())) {
            throw damaged(shard, task.id() + " is in another shard too");
          }
          if (Files.isDirectory(shard.folder().resolve(task.folder()), NOFOLLOW_LINKS)) {
            FileOps.copy(shard.folder().resolve(task.folder()), target.resolve(task.folder()));
          }
        }
        Files.copy(shard.folder().resolve(Journal.FILE), lines);
      }
    }
    DurableFiles.sync(journal);
    RunConfig config = shards.getFirst().config();
    if (!tasks.keySet().equals(Set.copyOf(config.taskList()))) {
      throw damaged(shards.getFirst(), "the shards' tasks are not those of its task_list");
    }
    List<RunConfig.PlannedTask> plan =
        config.taskList().stream().map(id -> requireNonNull(tasks.get(id))).toList();
    DurableFiles.write(target.resolve(RunConfig.FILE), Json.pretty(config.toWhole(plan, earliest)));
  }

  private static InputException damaged(RunRecord shard, String how) {
    return Json.damaged(shard.folder().resolve(RunConfig.FILE), how);
  }
}
