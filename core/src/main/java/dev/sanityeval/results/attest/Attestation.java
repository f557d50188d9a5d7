package dev.sanityeval.results.attest;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.sanityeval.domain.run.PolicySnapshot;
import dev.sanityeval.domain.run.RunConfig;
import dev.sanityeval.domain.trial.JournalEntry;
import dev.sanityeval.eval.store.RunRecord;
import dev.sanityeval.eval.store.RunStore;
import dev.sanityeval.eval.store.StoredTrial;
import dev.sanityeval.results.report.RunSummary;
import dev.sanityeval.results.report.Submission;
import dev.sanityeval.support.io.Blake3;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.Installation;
import dev.sanityeval.support.io.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * attestation.json.
 *
 * @param files the hash of every other file in the run's folder except the signature, by relative
 *     path
 */
public record Attestation(
    int formatVersion,
    Installation.Build harness,
    Eval eval,
    Map<String, TaskEntry> tasks,
    Integrity integrity,
    @JsonProperty("governance") @Nullable PolicySnapshot policySnapshot,
    Map<String, String> files) {

  public static final String FILE = RunStore.ATTESTATION_FILE;

  /** Stands in for the hash of a link, a FIFO or a device, none of which is opened. */
  static final String IRREGULAR = "not a regular file";

  private static final Set<String> UNLISTED = Set.of(FILE, SignatureFiles.SIGNATURE);

  public record Eval(
      String agent, @Nullable String model, String timestamp, double durationSeconds) {}

  /**
   * @param solutionHash null for a trial that has not run
   */
  public record TaskEntry(String taskHash, @Nullable String solutionHash, boolean passed) {}

  /**
   * @param resultsHash that of the journal
   */
  public record Integrity(String tasksHash, String resultsHash) {}

  static Attestation of(RunRecord run, RunSummary summary, Map<String, String> files) {
    RunConfig config = run.config();

    Map<String, TaskEntry> tasks = new TreeMap<>();
    for (StoredTrial trial : run.trials()) {
      JournalEntry entry = trial.last();
      String solution = entry == null ? null : entry.solutionHash();
      boolean passed = entry != null && entry.result().passed();
      tasks.put(trial.task().id(), new TaskEntry(trial.task().hash(), solution, passed));
    }
    Eval eval =
        new Eval(config.agent(), config.model(), config.timestamp(), summary.durationSeconds());
    Integrity hashes = new Integrity(Submission.tasksHash(config), run.journalHash());
    return new Attestation(
        Json.FORMAT_VERSION, config.harness(), eval, tasks, hashes, config.policySnapshot(), files);
  }

  /**
   * The hash of each file in a run's folder, except the attestation and its signature.
   *
   * @param known hashes by path, of files that are then not opened
   */
  static SortedMap<String, String> hashFiles(Path folder, Map<String, String> known)
      throws IOException {
    SortedMap<String, String> hashes = new TreeMap<>(known);
    for (Map.Entry<String, Path> file : FileOps.filesBelow(folder).entrySet()) {
      if (!UNLISTED.contains(file.getKey()) && !known.containsKey(file.getKey())) {
        hashes.put(file.getKey(), hash(file.getValue()));
      }
    }
    return hashes;
  }

  static String hash(Path file) throws IOException {
    return Files.isRegularFile(file, NOFOLLOW_LINKS) ? Blake3.of(file) : IRREGULAR;
  }
}
