package dev.sanityeval.results.sanityharness;

import static dev.sanityeval.results.sanityharness.SanityHarnessRun.ATTESTATION;
import static dev.sanityeval.results.sanityharness.SanityHarnessRun.SUBMISSION;
import static dev.sanityeval.results.sanityharness.SanityHarnessRun.SUMMARY;
import static dev.sanityeval.results.sanityharness.SanityHarnessRun.VERSION;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.sanityeval.domain.run.RunConfig;
import dev.sanityeval.domain.task.Task;
import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.eval.store.Journal;
import dev.sanityeval.results.attest.Verification;
import dev.sanityeval.results.attest.Verification.Kind;
import dev.sanityeval.results.attest.VerificationLog;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Problems;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.BoundedFiles;
import dev.sanityeval.support.io.Json;
import dev.sanityeval.support.io.TextFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Checks a result folder of SanityHarness by that tool's hashes. It also checks the totals and
 * submission.json, which those hashes do not cover. It changes nothing.
 */
public final class SanityHarnessVerifier {
  private static final int MAX_MEBIBYTES = 16;

  private final Path folder;
  private final VerificationLog log = new VerificationLog("");
  private int files;

  private SanityHarnessVerifier(Path folder) {
    this.folder = folder;
  }

  /** Whether SanityHarness made the folder, even if one file is damaged. */
  public static boolean isIn(Path folder) {
    Problems ignored = new Problems();
    List<ObjectNode> found =
        Stream.of(SUMMARY, ATTESTATION)
            .flatMap(name -> ignored.attempt(() -> parse(folder, name)).stream())
            .toList();
    return !Files.exists(folder.resolve(Journal.FILE), NOFOLLOW_LINKS)
        && found.stream().noneMatch(json -> json.has("format_version"))
        && found.stream().anyMatch(json -> json.has("results") || json.has("integrity"));
  }

  /**
   * @param tasks the local ones, for the hashes that need a task's files
   * @throws InputException if the folder is of a later format
   */
  public static Verification verify(Path folder, List<Task> tasks) {

    return new SanityHarnessVerifier(folder).check(tasks);
  }

  private Verification check(List<Task> tasks) {
    Optional<ObjectNode> attestation = read(ATTESTATION, SanityHarnessVerifier::attestation);
    String version = attestation.map(json -> json.path("version").asString()).orElse("");
    if (!version.isEmpty() && !version.equals(VERSION)) {
      throw new InputException(
          "%s: is in SanityHarness's format %s, and this release reads %s. Use a newer sanity."
              .formatted(folder.resolve(ATTESTATION), Wording.shorten(version, 20), VERSION));
    }
    SanityHarnessRun run = read(SUMMARY, SanityHarnessVerifier::run).orElse(null);
    if (run != null) {
      attestation.ifPresent(stored -> checkAttestation(run, stored, tasks));
      checkSummary(run);
      noteIfIncomplete(run);
    }
    log.note("This is SanityHarness's format: it has no signature, and no hash covers a log.");
    return Verification.unsigned(files, log.findings(), log.notes());
  }

  private static ObjectNode attestation(JsonNode json) {
    ObjectNode stored = SanityHarnessLayout.ATTESTATION.arrange(json);
    stored.set("harness", SanityHarnessLayout.HARNESS.arrange(stored.path("harness")));
    stored.set("eval", SanityHarnessLayout.EVAL.arrange(stored.path("eval")));
    stored.set("integrity", SanityHarnessLayout.INTEGRITY.arrange(stored.path("integrity")));
    JsonNode entries = stored.path("tasks");
    ObjectNode tasks = stored.putObject("tasks");
    entries.forEachEntry((id, entry) -> tasks.set(id, SanityHarnessLayout.TASK.arrange(entry)));
    return stored;
  }

  private static SanityHarnessRun run(JsonNode json) {
    ObjectNode stored = SanityHarnessLayout.SUMMARY.arrange(json);
    var results = SanityHarnessLayout.RESULT.arrangeEach(stored.path("results"));
    var skipped = SanityHarnessLayout.SKIPPED.arrangeEach(stored.path("external_failures"));
    SanityHarnessRun run = new SanityHarnessRun(stored, results, skipped);
    // A sum that overflows must be reported as an unreadable file, and not stop the check.
    var _ = run.summary();
    return run;
  }

  private void checkAttestation(SanityHarnessRun run, ObjectNode stored, List<Task> tasks) {
    ObjectNode expected = run.attestation(stored.path("harness"), stored.path("tasks"));
    if (stored.at("/eval/model").asString("").equals(SanityHarnessRun.NO_MODEL)) {
      stored.withObjectProperty("eval").remove("model");
    }
    String resultsHash = "/integrity/results_hash";
    if (!expected.at(resultsHash).equals(stored.at(resultsHash))) {
      // What follows from altered results says nothing about the other files.
      log.found(
          SUMMARY, Kind.CHANGED, "its results do not have the results_hash in " + ATTESTATION);
      return;
    }
    compare(ATTESTATION, expected, stored);
    checkSubmission(run, expected);
    checkTasks(expected.path("tasks"), tasks);
  }

  /**
   * Checks the task and solution hashes against the local tasks. Another task under the same id
   * gives a note and not a finding: the built-in tasks share ids with that tool's, and no files.
   *
   * @param entries the attestation's {@code tasks}
   */
  private void checkTasks(JsonNode entries, List<Task> tasks) {
    Map<String, Task> local = tasks.stream().collect(Collectors.toMap(Task::id, task -> task));

    List<String> absent = new ArrayList<>();
    List<String> different = new ArrayList<>();
    List<String> notKept = new ArrayList<>();
    Problems problems = new Problems();
    entries.forEachEntry((id, entry) -> {
      Task task = local.get(id);
      if (task == null) {
        absent.add(id);
      } else if (!problems
          .attempt(() -> SanityHarnessHashes.ofTask(TaskContent.load(task)))
          .equals(Optional.of(entry.path("task_hash").asString()))) {
        different.add(id);
      } else if (entry.has("solution_hash")) {
        Optional<String> kept =
            new Problems()
                .attempt(() -> SanityHarnessHashes.ofSolution(task, folder, task.folderName()));
        if (kept.isEmpty()) {
          notKept.add(id);
        } else if (!kept.get().equals(entry.path("solution_hash").asString())) {
          log.found(task.folderName(), Kind.CHANGED, "its stubs do not have the solution_hash");
        }
      }
    });
    problems.all().forEach(log::note);
    log.noteAny("Not found, so not compared (see --tasks-dir):", absent);
    log.noteAny("The run used other files than the local ones (see --tasks-dir) for:", different);
    log.noteAny("The folder holds no solution to compare for:", notKept);
  }

  private void checkSubmission(SanityHarnessRun run, ObjectNode attestation) {
    if (!Files.exists(folder.resolve(SUBMISSION), NOFOLLOW_LINKS)) {
      log.note("There is no " + SUBMISSION + " to check.");
      return;
    }
    read(SUBMISSION, SanityHarnessLayout.SUBMISSION::arrange)
        .ifPresent(
            stored -> compare(SUBMISSION, acceptRanges(run, run.submission(attestation)), stored));
  }

  private void checkSummary(SanityHarnessRun run) {
    Set<String> seen = new HashSet<>();
    for (ObjectNode result : run.results()) {
      String id = result.path("task").asString();
      String status = result.path("status").asString();
      double score = SanityHarnessRun.score(status, result.path("weight").asDouble(0));
      if (!seen.add(id)) {
        log.inconsistent(SUMMARY, id + " was scored twice");
      } else if (result.path("passed").asBoolean() != SanityHarnessRun.isPass(status)
          || !isClose(score, result.path("weighted_score").asDouble(0))) {
        log.inconsistent(SUMMARY, "the score of " + id + " does not follow from its status");
      }
    }
    List<String> rows = List.of("results", "external_failures");
    ObjectNode stored = run.settings().asObject().deepCopy().remove(rows);
    compare(SUMMARY, acceptRanges(run, run.summary()).remove(rows), stored);
  }

  /** Where the results allow a range for a total, summary.json's own counts if it lies within. */
  private static ObjectNode acceptRanges(SanityHarnessRun run, ObjectNode expected) {
    SanityHarnessTotals.least(run.results(), run.skipped())
        .forEachEntry((field, least) -> {
          long stated = run.settings().path(field).asLong();
          if (expected.has(field)
              && least.asLong() <= stated
              && stated <= expected.path(field).asLong()) {
            expected.put(field, stated);
          }
        });
    return expected;
  }

  private void noteIfIncomplete(SanityHarnessRun run) {
    Set<String> absent = new LinkedHashSet<>();
    new Problems()
        .attempt(() -> parse(folder, RunConfig.FILE))
        .ifPresent(config -> config.path("task_list").forEach(id -> absent.add(id.asString(""))));
    run.results().forEach(result -> absent.remove(result.path("task").asString()));
    run.skipped().forEach(task -> absent.add(task.path("task").asString()));
    log.noteAny("The run is incomplete: its pass rate leaves out", absent);
  }

  private void compare(String name, JsonNode expected, JsonNode stored) {
    List<String> fields = differences("", expected, stored).toList();
    if (!fields.isEmpty()) {
      String source = name.equals(SUMMARY) ? "its list of results" : SUMMARY;
      log.inconsistent(
          name, "differs from what " + source + " gives in " + VerificationLog.list(fields));
    }
  }

  private static Stream<String> differences(String at, JsonNode expected, JsonNode stored) {
    if (expected.isObject() && stored.isObject()) {
      String prefix = at.isEmpty() ? "" : at + ".";
      return Stream.concat(expected.propertyNames().stream(), stored.propertyNames().stream())
          .distinct()
          .flatMap(name -> differences(prefix + name, expected.path(name), stored.path(name)));
    }
    boolean numbers =
        Stream.of(expected, stored).allMatch(one -> one.isNumber() || one.isMissingNode());
    boolean same =
        numbers ? isClose(numberOf(expected), numberOf(stored)) : expected.equals(stored);
    return same ? Stream.empty() : Stream.of(at);
  }

  /** A zero is left out of these files. */
  private static double numberOf(JsonNode value) {
    return value.isMissingNode() ? 0 : value.doubleValue(Double.NaN);
  }

  /** Sums may have been taken in another order. */
  private static boolean isClose(double one, double other) {
    return Math.abs(one - other) <= 1e-6;
  }

  private <T> Optional<T> read(String name, Function<JsonNode, T> reader) {
    if (!Files.exists(folder.resolve(name), NOFOLLOW_LINKS)) {
      log.found(name, Kind.MISSING, "a SanityHarness result has one");
      return Optional.empty();
    }
    files++;
    try {
      return Optional.of(reader.apply(parse(folder, name)));
    } catch (InputException e) {
      log.found(name, Kind.UNREADABLE, e.problems().getFirst());
      return Optional.empty();
    }
  }

  private static ObjectNode parse(Path folder, String name) {
    return Json.parseStrictly(
            TextFiles.decode(BoundedFiles.read(folder, name, MAX_MEBIBYTES), name))
        .orElseThrow(
            () -> new InputException("it is cut off, gives a key twice, or is not a JSON object"));
  }
}
