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
  private static final int MAX_NAMED = 5;

  /**
   * @param record empty if the run's own account of itself cannot be relied on
   */
  record Outcome(
      VerificationLog verificationLog,
      int files,
      Optional<KeyFingerprint> signer,
      Optional<RunRecord> record) {}

  private final Path folder;
  private final VerificationLog verificationLog;
  private final SortedMap<String, String> actual;

  private RunVerifier(Path folder, VerificationLog verificationLog) throws IOException {
    this.folder = folder;
    this.verificationLog = verificationLog;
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
  static Outcome of(Path folder, @Nullable KeyFingerprint pinned, VerificationLog verificationLog)
      throws IOException {
    return new RunVerifier(folder, verificationLog).run(pinned);
  }

  private Outcome run(@Nullable KeyFingerprint pinned) throws IOException {
    // Read once, so that the bytes whose signature is checked are the ones that are believed.
    Optional<byte[]> bytes =
        isReadable(Attestation.FILE)
            ? RunStore.readBytes(folder.resolve(Attestation.FILE))
            : Optional.empty();
    Optional<Attestation> attestation =
        bytes.flatMap(json -> parse(Attestation.FILE, json, Attestation.class));
    Optional<KeyFingerprint> signer =
        bytes.isPresent()
            ? SignatureFiles.check(folder, bytes.get(), pinned, verificationLog)
            : Optional.empty();
    attestation.ifPresent(stored -> compareFiles(stored.files(), "", "the attestation"));
    attestation.ifPresent(this::findAdded);
    actual.forEach((name, hash) -> {
      if (hash.equals(Attestation.IRREGULAR)) {
        verificationLog.found(name, Kind.UNREADABLE, "it is not a regular file");
      }
    });
    Optional<RunRecord> record = readRecord();
    if (record.isPresent()) {
      checkTrials(record.get());
      checkTotals(record.get(), attestation);
    }
    return new Outcome(verificationLog, actual.size(), signer, record);
  }

  private boolean isReadable(String name) {
    Path file = folder.resolve(name);
    if (!Files.exists(file, NOFOLLOW_LINKS)) {
      verificationLog.found(
          name,
          Kind.MISSING,
          name.equals(Attestation.FILE)
              ? "the run was cut off, or is still going; `sanity eval --resume` finishes it"
              : "every run has one; restore it from a copy");
      return false;
    }
    Optional<String> objection = RunStore.whyUnreadable(file);
    objection.ifPresent(why -> verificationLog.found(name, Kind.UNREADABLE, why));
    return objection.isEmpty();
  }

  private <T> Optional<T> parse(String name, byte[] json, Class<T> type) {

    try {
      return Optional.of(RunStore.parse(name, verificationLog.name(name), json, type));
    } catch (InputException e) {
      String text = new String(json, UTF_8).stripTrailing();
      Optional<JsonNode> stored = Json.parseObject(text);
      // A file that fails its hash was edited, whatever format it claims.
      if (!verificationLog.faults(name) && stored.filter(Json::isOfLaterFormat).isPresent()) {
        throw e;
      }
      if (stored.isEmpty() && (text.isEmpty() || text.startsWith("{")) && !text.endsWith("\n}")) {
        verificationLog.explain(name, Kind.UNREADABLE, "it is cut off; copy it again");
      } else {
        verificationLog.found(name, Kind.UNREADABLE, e.problems().getFirst());
      }
      return Optional.empty();
    }
  }

  private Optional<RunRecord> readRecord() throws IOException {
    Optional<RunConfig> config =
        isReadable(RunConfig.FILE)
            ? RunStore.readBytes(folder.resolve(RunConfig.FILE))
                .flatMap(json -> parse(RunConfig.FILE, json, RunConfig.class))
            : Optional.empty();
    if (!isReadable(Journal.FILE) || config.filter(this::hasValidPlan).isEmpty()) {
      return Optional.empty();
    }
    if (RunStore.isJournalCutOff(folder)) {
      verificationLog.explain(
          Journal.FILE,
          Kind.UNREADABLE,
          "it is cut off inside a line; copy it again, or finish the run with `sanity eval --resume`");
    }
    try {
      return Optional.of(RunStore.read(folder));
    } catch (InputException e) {
      verificationLog.found(Journal.FILE, Kind.UNREADABLE, e.problems().getFirst());
      return Optional.empty();
    }
  }

  private boolean hasValidPlan(RunConfig config) {
    Optional<String> error = RunConsistency.planError(config);
    error.ifPresent(detail -> verificationLog.explain(RunConfig.FILE, Kind.INCONSISTENT, detail));
    return error.isEmpty();
  }

  private void compareFiles(Map<String, String> expected, String prefix, String source) {
    expected.forEach((name, hash) -> {
      String now = actual.get(prefix + name);
      if (now == null) {
        verificationLog.found(prefix + name, Kind.MISSING, source + " lists it");
      } else if (!now.equals(hash)) {
        verificationLog.found(prefix + name, Kind.CHANGED, "its hash is not the one in " + source);
      }
    });
  }

  private void findAdded(Attestation attestation) {
    actual.keySet().stream()
        .filter(name -> !attestation.files().containsKey(name))
        .forEach(
            name -> verificationLog.found(name, Kind.ADDED, "the attestation does not list it"));
  }

  /** The journal has its own hashes, so a later attestation cannot bless an earlier edit. */
  private void checkTrials(RunRecord run) {
    for (StoredTrial trial : run.trials()) {
      RunConfig.PlannedTask task = trial.task();
      JournalEntry entry = trial.last();
      if (entry != null && entry.result().skipped() != trial.skipped()) {
        verificationLog.found(
            Journal.FILE,
            Kind.INCONSISTENT,
            task.id() + " is skipped in only one of the plan and the journal");
      }
      // An unscored trial's files move aside when it is tried again.
      if (entry != null && entry.result().scored()) {
        String prefix = task.folder() + "/";
        compareFiles(entry.files(), prefix, "the journal");
        // '0' is the character after '/'.
        actual.subMap(prefix, task.folder() + "0").keySet().stream()
            .filter(name -> !entry.files().containsKey(name.substring(prefix.length())))
            .forEach(
                name -> verificationLog.found(name, Kind.ADDED, "the journal does not list it"));
        if (entry.files().containsKey(ViolationEvidence.FILE)
            && entry.result().status() != TrialResult.Status.INTEGRITY_VIOLATION) {
          verificationLog.found(
              prefix + ViolationEvidence.FILE,
              Kind.INCONSISTENT,
              "the journal has no violation for " + task.id());
        }
      }
    }
    RunConsistency.journalError(run)
        .ifPresent(error -> verificationLog.found(Journal.FILE, Kind.INCONSISTENT, error.detail()));
  }

  private void checkTotals(RunRecord run, Optional<Attestation> attestation) throws IOException {
    RunSummary summary = RunSummary.of(run);
    compareJson(RunSummary.FILE, summary);
    if (Submission.isDue(run, summary)) {
      compareJson(Submission.FILE, Submission.of(run, summary));
    } else if (actual.containsKey(Submission.FILE)) {
      verificationLog.found(
          Submission.FILE,
          Kind.INCONSISTENT,
          summary.complete() ? "a shard has no submission" : "an incomplete run has no submission");
    }
    Optional.ofNullable(run.config().shard())
        .ifPresent(
            shard -> verificationLog.note("The run is only shard " + shard + " of its plan."));
    if (!summary.complete()) {
      verificationLog.note(
          "The run is incomplete: "
              + Wording.count(summary.unscored(), "trial")
              + " without a score.");
    }
    if (attestation.isPresent()
        && !verificationLog.faults(Journal.FILE)
        && !verificationLog.faults(RunConfig.FILE)) {
      compareJson(Attestation.FILE, Attestation.of(run, summary, attestation.get().files()));
    }
  }

  private void compareJson(String name, Object recomputed) throws IOException {
    Optional<JsonNode> stored = RunStore.readJson(folder, name);
    if (stored.isEmpty()) {
      verificationLog.found(
          name,
          actual.containsKey(name) ? Kind.UNREADABLE : Kind.MISSING,
          "it should be a JSON object");
      return;
    }
    List<String> fields = JsonDifferences.between(recomputed, stored.get());
    if (!fields.isEmpty()) {
      verificationLog.explain(
          name,
          Kind.INCONSISTENT,
          "differs from the journal in " + Wording.list(fields, MAX_NAMED));
    }
  }
}
