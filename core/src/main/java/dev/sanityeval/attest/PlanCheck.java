package dev.sanityeval.attest;

import dev.sanityeval.attest.Verification.Kind;
import dev.sanityeval.compare.Comparison;
import dev.sanityeval.compare.Contender;
import dev.sanityeval.compare.Contenders;
import dev.sanityeval.problem.InputException;
import dev.sanityeval.problem.Problems;
import dev.sanityeval.problem.Wording;
import dev.sanityeval.run.Journal;
import dev.sanityeval.run.PlanFile;
import dev.sanityeval.run.RunConfig;
import dev.sanityeval.run.RunRecord;
import dev.sanityeval.storage.Json;
import dev.sanityeval.storage.Trees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Checks the parent of a plan's runs: each run, and that plan.json tells the truth about them. */
final class PlanCheck {
  private static final int MOST_NAMED = 5;

  private PlanCheck() {}

  /**
   * @param runs those that are there, by the name of their folder
   * @param signer of the plan itself
   */
  record Outcome(Map<String, RunCheck.Outcome> runs, Optional<Fingerprint> signer) {}

  /**
   * @param remarks on the parent itself
   * @throws InputException if the plan or a run is of a later format
   */
  static Outcome of(Path parent, @Nullable Fingerprint pinned, Remarks remarks) throws IOException {
    Map<String, RunCheck.Outcome> runs = new LinkedHashMap<>();
    Optional<List<PlanFile.Member>> members = read(parent, remarks);
    if (members.isEmpty()) {
      return new Outcome(runs, Optional.empty());
    }
    Set<String> listed = new HashSet<>();
    Map<String, String> byJournal = new HashMap<>();
    for (PlanFile.Member member : members.get()) {
      String name = member.folder();
      Path folder = parent.resolve(name);
      if (!listed.add(name)) {
        remarks.found(PlanFile.FILE, Kind.INCONSISTENT, "it lists " + name + " twice");
      } else if (Files.isSymbolicLink(folder)) {
        remarks.found(name, Kind.UNREADABLE, "it is a link, and not a run's folder");
      } else if (!RunCheck.looksLikeRun(folder)) {
        remarks.found(name, Kind.MISSING, PlanFile.FILE + " lists it, but it holds no run");
      } else {
        RunCheck.Outcome outcome = RunCheck.of(folder, pinned, new Remarks(name));
        runs.put(name, outcome);
        outcome.record().ifPresent(run -> compare(member, run.config(), remarks));
        outcome
            .record()
            .filter(run -> !run.entries().isEmpty())
            // Two quick repeats can have the same journal, but not the same configuration too.
            .map(run -> byJournal.putIfAbsent(run.journalHash() + Json.compact(run.config()), name))
            .ifPresent(twin -> remarks.found(name, Kind.INCONSISTENT, "it is a copy of " + twin));
      }
    }
    findUnlisted(parent, listed, remarks);
    if (remarks.findings().isEmpty()
        && runs.values().stream().allMatch(run -> run.remarks().findings().isEmpty())) {
      checkComparison(
          parent, runs.values().stream().map(run -> run.record().orElseThrow()).toList(), remarks);
    }
    return new Outcome(runs, PlanAttestation.check(parent, runs.keySet(), pinned, remarks));
  }

  /** Its figures only, since a later release may word the rest otherwise. */
  private static void checkComparison(Path parent, List<RunRecord> runs, Remarks remarks)
      throws IOException {
    if (!Files.exists(parent.resolve(Comparison.FILE))) {
      return;
    }
    Problems problems = new Problems();
    Optional<List<Contender>> contenders = problems.attempt(() -> Contenders.of(runs));
    if (contenders.isEmpty()) {
      remarks.found(PlanFile.FILE, Kind.INCONSISTENT, problems.all().getFirst());
      return;
    }
    JsonNode expected = Json.tree(Comparison.of(contenders.get()));
    Stream.of("verdict", "caveats", "warnings")
        .forEach(words ->
            expected.findParents(words).forEach(holder -> holder.asObject().remove(words)));
    List<String> fields =
        JsonDifferences.between(
            expected, Untrusted.object(parent.resolve(Comparison.FILE)).orElseGet(Json::object));
    if (!fields.isEmpty()) {
      remarks.found(
          Comparison.FILE,
          Kind.INCONSISTENT,
          "differs from the journals in " + Wording.list(fields, MOST_NAMED));
    }
  }

  private static Optional<List<PlanFile.Member>> read(Path parent, Remarks remarks)
      throws IOException {
    Path file = parent.resolve(PlanFile.FILE);
    Optional<String> objection = Untrusted.objection(file);
    if (objection.isPresent()) {
      remarks.found(PlanFile.FILE, Kind.UNREADABLE, objection.get());
      return Optional.empty();
    }
    try {
      return Optional.of(PlanFile.read(parent).runs());
    } catch (InputException e) {
      if (Untrusted.object(file).filter(Untrusted::isOfLaterFormat).isPresent()) {
        throw e;
      }
      remarks.found(PlanFile.FILE, Kind.UNREADABLE, e.problems().getFirst());
      return Optional.empty();
    }
  }

  private static void compare(PlanFile.Member member, RunConfig config, Remarks remarks) {
    List<String> differences =
        Stream.of(
                difference("agent", config.agent(), member.agent()),
                difference("model", config.model(), member.model()),
                difference("reasoning", config.reasoning(), member.reasoning()),
                difference("repeat", config.repeat(), member.repeat()))
            .flatMap(Optional::stream)
            .toList();
    if (!differences.isEmpty()) {
      remarks.found(member.folder(), Kind.INCONSISTENT, String.join("; ", differences));
    }
  }

  private static Optional<String> difference(
      String what, @Nullable Object run, @Nullable Object listed) {
    return Objects.equals(run, listed)
        ? Optional.empty()
        : Optional.of(
            "its %s is %s, and %s says %s"
                .formatted(
                    what,
                    Objects.toString(run, "none"),
                    PlanFile.FILE,
                    Objects.toString(listed, "none")));
  }

  private static void findUnlisted(Path parent, Set<String> listed, Remarks remarks)
      throws IOException {
    if (Stream.of(Journal.FILE, RunConfig.FILE)
        .anyMatch(name -> Files.exists(parent.resolve(name)))) {
      // Otherwise a plan.json would turn the check away from the run that it was put into.
      remarks.found(
          PlanFile.FILE,
          Kind.ADDED,
          "the folder holds a run of its own, and a run has no plan in it");
    }
    List<String> uncovered = new ArrayList<>();
    for (Path child : Trees.children(parent)) {
      String name = Trees.name(child);
      if (listed.contains(name)) {
        continue;
      }
      if (RunCheck.looksLikeRun(child)) {
        remarks.found(name, Kind.ADDED, "it holds a run that " + PlanFile.FILE + " does not list");
      } else if (!PlanAttestation.FILES.contains(name)) {
        uncovered.add(name);
      }
    }
    if (!uncovered.isEmpty()) {
      remarks.note("No hash or signature covers " + Wording.list(uncovered, MOST_NAMED) + ".");
    }
  }
}
