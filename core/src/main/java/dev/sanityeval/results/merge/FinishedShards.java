package dev.sanityeval.results.merge;

import dev.sanityeval.domain.run.RunConfig;
import dev.sanityeval.domain.run.Shard;
import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.eval.store.RunRecord;
import dev.sanityeval.eval.store.RunStore;
import dev.sanityeval.results.attest.KeyFingerprint;
import dev.sanityeval.results.attest.Verification;
import dev.sanityeval.results.attest.Verifier;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Problems;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.Installation;
import dev.sanityeval.support.process.ShellQuoting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The finished shards of one plan: all of them, each once, and each as it was attested. */
record FinishedShards(CommandContext context, Problems problems) {
  private static final int MAX_NAMED = 12;

  /**
   * @param name its folder, as messages show it
   */
  record Part(String name, Path folder, Shard shard, List<RunRecord> runs) {
    RunConfig common() {
      return runs.getFirst().config();
    }
  }

  /**
   * @param named shards, or folders of shards
   * @param signer the only one to accept; null accepts any, and none
   * @return in the order of their numbers
   * @throws InputException with all that keeps them from being merged
   */
  List<Part> read(List<Path> named, @Nullable KeyFingerprint signer) throws IOException {
    List<Part> parts = new ArrayList<>();
    for (Path path : named) {
      for (Path folder : find(path)) {
        part(folder, signer).ifPresent(parts::add);
      }
    }
    problems.throwIfAny();
    parts.sort(Comparator.comparingInt(part -> part.shard().index()));
    parts.forEach(part -> compare(parts.getFirst(), part));
    compareSandboxes(parts);
    if (parts.stream().map(part -> part.shard().count()).distinct().count() == 1) {
      checkEachOnce(parts);
    }
    problems.throwIfAny();
    return parts;
  }

  private List<Path> find(Path path) throws IOException {
    List<Path> found =
        holdsResults(path)
            ? List.of(path)
            : FileOps.children(path).stream().filter(FinishedShards::holdsResults).toList();
    if (found.isEmpty()) {
      problems.add(
          context.environment().show(path),
          "holds no shard. Name folders that `sanity eval --shard I/N` made, or their parent.");
    }
    return found;
  }

  private static boolean holdsResults(Path folder) {
    return RunStore.isPlan(folder) || Files.exists(folder.resolve(RunConfig.FILE));
  }

  private Optional<Part> part(Path folder, @Nullable KeyFingerprint signer) throws IOException {
    String name = context.environment().show(folder);
    try {
      // The merged run gets a new signature, which must not cover an edited shard.
      List<Verification.Finding> findings = Verifier.findings(folder, signer);
      if (!findings.isEmpty()) {
        Verification.Finding first = findings.getFirst();
        String why =
            "does not verify: %s (%s). `sanity verify %s` shows all."
                .formatted(first.file(), first.detail(), ShellQuoting.quote(name));
        problems.add(name, Wording.oneLine(why));
        return Optional.empty();
      }
      List<RunRecord> runs = RunStore.readAll(folder);
      Shard shard = runs.getFirst().config().shard();
      if (shard == null
          || !shard.exists()
          || !runs.stream().allMatch(run -> shard.equals(run.config().shard()))) {
        problems.add(
            name, "is not a shard, because it was not run with --shard I/N. Leave it out.");
        return Optional.empty();
      }
      return Optional.of(new Part(name, folder, shard, runs));
    } catch (InputException e) {
      e.problems().forEach(problems::add);
      return Optional.empty();
    }
  }

  private void compare(Part first, Part other) {
    Set<String> changes = new LinkedHashSet<>();
    if (first.shard().count() != other.shard().count()) {
      changes.add("it is shard %s, and that is %s".formatted(other.shard(), first.shard()));
    }
    Installation.Build was = first.common().harness();
    Installation.Build is = other.common().harness();
    if (!was.release().equals(is.release())) {
      changes.add("sanity changed from %s to %s".formatted(was.release(), is.release()));
    }
    if (!members(first).equals(members(other))) {
      String own = Wording.list(members(other), MAX_NAMED);
      changes.add("its runs are " + own + ", and not " + Wording.list(members(first), MAX_NAMED));
    } else {
      for (int run = 0; run < first.runs().size(); run++) {
        changes.addAll(first.runs().get(run).config().changesIn(other.runs().get(run).config()));
      }
    }
    if (!changes.isEmpty()) {
      problems.add(
          other.name(),
          "belongs to a different plan than %s: %s. Run each shard with the same flags, settings and tasks."
              .formatted(first.name(), Wording.oneLine(String.join("; ", changes))));
    }
  }

  private static List<String> members(Part part) {
    return RunStore.isPlan(part.folder())
        ? part.runs().stream().map(RunRecord::name).toList()
        : List.of(part.common().agent());
  }

  private void compareSandboxes(List<Part> parts) {
    Map<String, String> firstWith = new TreeMap<>();
    for (Part part : parts) {
      part.runs().stream()
          .flatMap(run -> run.entries().stream())
          .filter(entry -> entry.result().scored())
          .forEach(entry ->
              firstWith.putIfAbsent(entry.result().isolation().sandbox().toString(), part.name()));
    }
    if (firstWith.size() > 1) {
      StringJoiner each = new StringJoiner(", ");
      firstWith.forEach((sandbox, shard) -> each.add(shard + " in " + sandbox));
      problems.add(
          "the shards ran in different sandboxes: " + each + ". Give each the same --sandbox.");
    }
  }

  private void checkEachOnce(List<Part> parts) {
    Map<Shard, List<String>> names = new LinkedHashMap<>();
    parts.forEach(
        part -> names.computeIfAbsent(part.shard(), _ -> new ArrayList<>()).add(part.name()));
    names.forEach((shard, folders) -> {
      if (folders.size() > 1) {
        problems.add(
            "shard %s is named twice: %s. Name only one of them."
                .formatted(shard, Wording.list(folders, MAX_NAMED)));
      }
    });
    int count = parts.getFirst().shard().count();
    List<String> missing =
        IntStream.rangeClosed(1, count)
            .mapToObj(index -> new Shard(index, count))
            .filter(shard -> !names.containsKey(shard))
            .map(Shard::toString)
            .toList();
    if (!missing.isEmpty()) {
      problems.add(
          (missing.size() == 1
                  ? "shard %s is missing. Name its folder too, or run it with --shard %s."
                  : "shards %s are missing. Name their folders too, or run them, as with --shard %s.")
              .formatted(Wording.list(missing, MAX_NAMED), missing.getFirst()));
    }
  }
}
