package dev.sanityeval.results.attest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.sanityeval.domain.run.RunConfig;
import dev.sanityeval.domain.trial.JournalEntry;
import dev.sanityeval.domain.trial.TrialResult;
import dev.sanityeval.eval.store.Journal;
import dev.sanityeval.eval.store.RunConsistency;
import dev.sanityeval.eval.store.RunRecord;
import dev.sanityeval.eval.store.RunStore;
import dev.sanityeval.eval.store.StoredTrial;
import dev.sanityeval.results.attest.Verification.Kind;
import dev.sanityeval.results.report.DiscardedTries;
import dev.sanityeval.results.report.ObservedAgent;
import dev.sanityeval.results.report.RunSummary;
import dev.sanityeval.results.report.Submission;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Checks one run's folder: every hash, the signature, and every total against the journal. */
final class RunVerifier {

  /**
   * @param record empty if run-config.json or the journal cannot be read, or its plan is invalid
   */
  record Outcome(
      VerificationLog log,
      int files,
      Optional<KeyFingerprint> signer,
      Optional<RunRecord> record) {}

  private final Path folder;
  private final VerificationLog log;
  private final SortedMap<String, String> actual;

  private RunVerifier(Path folder, VerificationLog log) throws IOException {
    this.folder = folder;
    this.log = log;
    actual = Attestation.hashFiles(folder, Map.of());
  }

  /** Whether a folder has any of a run's own records, in whatever state. */
  static boolean looksLikeRun(Path folder) {
    return Stream.of(Attestation.FILE, Journal.FILE, RunConfig.FILE)
        .anyMatch(name -> Files.exists(folder.resolve(name), NOFOLLOW_LINKS));
  }

  /**
   * @throws InputException if the run is of a later format
   */
  static Outcome of(Path folder, @Nullable KeyFingerprint pinned, VerificationLog log)
      throws IOException {
    return new RunVerifier(folder, log).run(pinned);
  }

  private Outcome run(@Nullable KeyFingerprint pinned) throws IOException {
    // Read once, so that the bytes whose signature is checked are the ones that are parsed.
    Optional<byte[]> bytes = read(Attestation.FILE);
    Optional<Attestation> attestation =
        bytes.flatMap(json -> parse(Attestation.FILE, json, Attestation.class));
    Optional<KeyFingerprint> signer =
        bytes.isPresent()
            ? SignatureFiles.check(folder, bytes.get(), pinned, log)
            : Optional.empty();
    attestation.ifPresent(
        stored -> log.compareHashes("", stored.files(), actual, "the attestation"));
    actual.forEach((name, hash) -> {
      if (hash.equals(Attestation.IRREGULAR)) {
        log.found(name, Kind.UNREADABLE, "it is not a regular file");
      }
    });
    Optional<RunRecord> record = readRecord();
    if (record.isPresent()) {
      checkTrials(record.get());
      checkTotals(record.get(), attestation);
    }
    return new Outcome(log, actual.size(), signer, record);
  }

  private Optional<byte[]> read(String name) throws IOException {
    return isReadable(name) ? RunStore.readBytes(folder.resolve(name)) : Optional.empty();
  }

  private boolean isReadable(String name) {
    Path file = folder.resolve(name);
    if (!Files.exists(file, NOFOLLOW_LINKS)) {
      String fix =
          name.equals(Attestation.FILE)
              ? "the run was cut off, or is still going; `sanity eval --resume` finishes it"
              : "every run has one; restore it from a copy";
      log.found(name, Kind.MISSING, fix);
      return false;
    }
    Optional<String> reason = RunStore.whyUnreadable(file);
    reason.ifPresent(why -> log.found(name, Kind.UNREADABLE, why));
    return reason.isEmpty();
  }

  private <T> Optional<T> parse(String name, byte[] json, Class<T> type) {

    try {
      return Optional.of(RunStore.parse(name, log.name(name), json, type));
    } catch (InputException e) {
      String text = new String(json, UTF_8).stripTrailing();
      Optional<JsonNode> stored = Json.parseObject(text);
      // A file that fails its hash was edited, whatever format it claims.
      if (!log.hasFinding(name) && stored.filter(Json::isOfLaterFormat).isPresent()) {
        throw e;
      }
      if (stored.isEmpty() && (text.isEmpty() || text.startsWith("{")) && !text.endsWith("\n}")) {
        log.explain(name, Kind.UNREADABLE, "it is cut off; copy it again");
      } else {
        log.found(name, Kind.UNREADABLE, e.problems().getFirst());
      }
      return Optional.empty();
    }
  }

  private Optional<RunRecord> readRecord() throws IOException {
    Optional<RunConfig> config =
        read(RunConfig.FILE).flatMap(json -> parse(RunConfig.FILE, json, RunConfig.class));
    if (!isReadable(Journal.FILE) || config.filter(this::hasValidPlan).isEmpty()) {
      return Optional.empty();
    }
    if (RunStore.isJournalCutOff(folder)) {
      log.explain(
          Journal.FILE,
          Kind.UNREADABLE,
          "it is cut off inside a line; copy it again, or finish the run with `sanity eval --resume`");
    }
    try {
      return Optional.of(RunStore.read(folder));
    } catch (InputException e) {
      log.found(Journal.FILE, Kind.UNREADABLE, e.problems().getFirst());
      return Optional.empty();
    }
  }

  private boolean hasValidPlan(RunConfig config) {
    Optional<String> error = RunConsistency.planError(config);
    error.ifPresent(detail -> log.explain(RunConfig.FILE, Kind.INCONSISTENT, detail));
    return error.isEmpty();
  }

  /** The journal has its own hashes, so a later attestation cannot hide an earlier edit. */
  private void checkTrials(RunRecord run) {
    for (StoredTrial trial : run.trials()) {
      RunConfig.PlannedTask task = trial.task();
      JournalEntry entry = trial.last();
      if (entry != null && entry.result().skipped() != trial.skipped()) {
        log.inconsistent(
            Journal.FILE, task.id() + " is skipped in only one of the plan and the journal");
      }
      // An unscored trial's files move aside when it is tried again.
      if (entry != null && entry.result().scored()) {
        String prefix = task.folder() + "/";
        // '0' is the character after '/'.
        log.compareHashes(
            prefix, entry.files(), actual.subMap(prefix, task.folder() + "0"), "the journal");
        if (entry.files().containsKey(ViolationEvidence.FILE)
            && entry.result().status() != TrialResult.Status.INTEGRITY_VIOLATION) {
          log.inconsistent(
              prefix + ViolationEvidence.FILE, "the journal has no violation for " + task.id());
        }
      }
    }
    RunConsistency.journalError(run)
        .ifPresent(error -> log.inconsistent(Journal.FILE, error.detail()));
  }

  private void checkTotals(RunRecord run, Optional<Attestation> attestation) throws IOException {
    RunSummary summary = RunSummary.of(run);
    compareJson(RunSummary.FILE, summary);
    if (Submission.isDue(run, summary)) {
      compareJson(Submission.FILE, Submission.of(run, summary));
    } else if (actual.containsKey(Submission.FILE)) {
      String what = summary.complete() ? "a shard" : "an incomplete run";
      log.inconsistent(Submission.FILE, what + " has no submission");
    }
    if (run.config().shard() != null) {
      log.note("The run is only shard " + run.config().shard() + " of its plan.");
    }
    if (!summary.complete()) {
      String unscored = Wording.count(summary.unscored(), "trial");
      log.note("The run is incomplete: " + unscored + " without a score.");
    }
    DiscardedTries.describe(summary.discardedTries()).ifPresent(log::note);
    ObservedAgent.warnings(List.of(summary)).forEach(log::note);
    if (attestation.isPresent()
        && !log.hasFinding(Journal.FILE)
        && !log.hasFinding(RunConfig.FILE)) {
      compareJson(Attestation.FILE, Attestation.of(run, summary, attestation.get().files()));
    }
  }

  private void compareJson(String name, Object recomputed) throws IOException {
    Optional<JsonNode> stored = RunStore.readJson(folder, name);
    if (stored.isEmpty()) {
      Kind kind = actual.containsKey(name) ? Kind.UNREADABLE : Kind.MISSING;
      log.found(name, kind, "it should be a JSON object");
      return;
    }
    List<String> fields = JsonDifferences.between(recomputed, stored.get());
    if (!fields.isEmpty()) {
      String named = VerificationLog.list(fields);
      log.explain(name, Kind.INCONSISTENT, "differs from the journal in " + named);
    }
  }
}
