package dev.sanityeval.merge;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import dev.sanityeval.attest.Fingerprint;
import dev.sanityeval.attest.ResultFiles;
import dev.sanityeval.problem.InputException;
import dev.sanityeval.problem.Problems;
import dev.sanityeval.run.Context;
import dev.sanityeval.run.Evaluation;
import dev.sanityeval.run.Journal;
import dev.sanityeval.run.PlanFile;
import dev.sanityeval.run.RunConfig;
import dev.sanityeval.run.RunRecord;
import dev.sanityeval.storage.DurableFiles;
import dev.sanityeval.storage.Json;
import dev.sanityeval.storage.Trees;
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

/**
 * Carries out {@code merge}: makes of shards the folder that one unsharded plan would have left.
 */
public final class Merger {
  private Merger() {}

  /**
   * It changes no shard.
   *
   * @param named shards, or folders of shards
   * @param signer the only one to accept; null accepts any, and none
   * @param problems the faults of the command line, to be reported with the others
   */
  public static List<RunRecord> merge(
      Context context,
      List<Path> named,
      Path output,
      @Nullable Fingerprint signer,
      Problems problems)
      throws IOException {
    Evaluation.Publisher publisher = ResultFiles.signed(context, problems);
    if (Files.isRegularFile(output) || !Trees.children(output).isEmpty()) {
      problems.add(
          "--output",
          context.environment().show(output) + " is not an empty folder. Choose a new one.");
    }
    List<Shards.Part> parts = new Shards(context, problems).read(named, signer);
    for (Shards.Part part : parts) {
      if (Trees.real(output).startsWith(Trees.real(part.folder()))) {
        throw new InputException(
            "--output: lies in the shard " + part.name() + ". Choose a folder outside it.");
      }
    }
    Shards.Part first = parts.getFirst();
    RunConfig earliest =
        parts.stream()
            .map(Shards.Part::common)
            .min(Comparator.comparing(RunConfig::createdAt))
            .orElseThrow();
    boolean several = PlanFile.isIn(first.folder());
    Files.createDirectories(output);
    try {
      for (int index = 0; index < first.runs().size(); index++) {
        context.processes().checkCancelled();
        int run = index;
        join(
            parts.stream().map(part -> part.runs().get(run)).toList(),
            earliest,
            several ? output.resolve(Trees.name(first.runs().get(run).folder())) : output);
      }
      if (several) {
        DurableFiles.write(
            output.resolve(PlanFile.FILE), Json.pretty(PlanFile.read(first.folder())));
      }
      List<RunRecord> runs = RunRecord.readAll(Trees.real(output));
      publisher.publish(output, runs);
      return runs;
    } catch (IOException | RuntimeException e) {
      for (Path written : Trees.children(output)) {
        Trees.delete(written);
      }
      throw e;
    }
  }

  /** The configuration comes last, so that what a crash leaves is not taken for a run. */
  private static void join(List<RunRecord> shares, RunConfig earliest, Path target)
      throws IOException {
    Map<String, RunConfig.PlannedTask> tasks = new HashMap<>();
    Set<String> folders = new HashSet<>();
    Path journal = Files.createDirectories(target).resolve(Journal.FILE);
    try (OutputStream lines = Files.newOutputStream(journal)) {
      for (RunRecord share : shares) {
        for (RunConfig.PlannedTask task : share.config().plan()) {
          if (tasks.put(task.id(), task) != null || !folders.add(task.folder())) {
            throw damaged(share, task.id() + " is in another shard too");
          }
          if (Files.isDirectory(share.folder().resolve(task.folder()), NOFOLLOW_LINKS)) {
            Trees.copy(share.folder().resolve(task.folder()), target.resolve(task.folder()));
          }
        }
        Files.copy(share.folder().resolve(Journal.FILE), lines);
      }
    }
    DurableFiles.sync(journal);
    RunConfig config = shares.getFirst().config();
    if (!tasks.keySet().equals(Set.copyOf(config.taskList()))) {
      throw damaged(shares.getFirst(), "the shards' tasks are not those of its task_list");
    }
    DurableFiles.write(
        target.resolve(RunConfig.FILE),
        Json.pretty(
            config.toWhole(
                config.taskList().stream().map(id -> requireNonNull(tasks.get(id))).toList(),
                earliest)));
  }

  private static InputException damaged(RunRecord share, String how) {
    return Json.damaged(share.folder().resolve(RunConfig.FILE).toString(), how);
  }
}
