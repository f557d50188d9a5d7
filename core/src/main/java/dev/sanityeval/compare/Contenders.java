package dev.sanityeval.compare;

import static java.util.Objects.requireNonNullElse;

import dev.sanityeval.config.AgentSettings;
import dev.sanityeval.model.Usage;
import dev.sanityeval.policy.Governance;
import dev.sanityeval.problem.InputException;
import dev.sanityeval.problem.Problems;
import dev.sanityeval.problem.Wording;
import dev.sanityeval.report.Phrases;
import dev.sanityeval.report.Summary;
import dev.sanityeval.run.JournalEntry;
import dev.sanityeval.run.RunConfig;
import dev.sanityeval.run.RunRecord;
import dev.sanityeval.run.TrialResult;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Reads folders of results as contenders. */
public final class Contenders {
  private Contenders() {}

  /**
   * Each folder stands apart, even from one of the same agent. Only a plan has repeats.
   *
   * @throws InputException for each folder that cannot be read
   */
  public static List<Contender> read(List<Path> folders) throws IOException {
    Problems problems = new Problems();
    List<Contender> all = new ArrayList<>();
    for (Path folder : folders) {
      try {
        all.addAll(
            HarnessResults.areIn(folder)
                ? HarnessResults.read(folder)
                : unlabelled(RunRecord.readAll(folder)));
      } catch (InputException e) {
        e.problems().forEach(problems::add);
      }
    }
    problems.throwIfAny();
    return tellApart(all, folders.size() > 1);
  }

  /** The runs of one plan, or one run. The name of the folder that holds them plays no part. */
  public static List<Contender> of(List<RunRecord> runs) {
    return tellApart(unlabelled(runs), false);
  }

  private static List<Contender> unlabelled(List<RunRecord> runs) {
    return RunRecord.byEntrant(runs).stream().map(Contenders::entrant).toList();
  }

  private static List<Contender> tellApart(List<Contender> all, boolean byFolder) {
    Set<String> taken = new HashSet<>();
    List<Contender> labelled = new ArrayList<>();
    for (Contender contender : all) {
      List<Path> alike =
          all.stream()
              .filter(other -> other.label().equals(contender.label()))
              .map(Contender::folder)
              .distinct()
              .toList();
      String base =
          alike.size() > 1 && byFolder
              ? contender.label() + " in " + ending(contender.folder(), alike)
              : contender.label();
      String label = base;
      for (int n = 2; !taken.add(label); n++) {
        label = base + " #" + n;
      }
      labelled.add(contender.labelled(label));
    }
    return labelled;
  }

  /** As little of a path as tells it from the others. */
  private static Path ending(Path folder, List<Path> all) {
    int count = folder.getNameCount();
    return IntStream.rangeClosed(1, count)
        .mapToObj(names -> folder.subpath(count - names, count))
        .filter(end -> all.stream().filter(other -> other.endsWith(end)).count() == 1)
        .findFirst()
        .orElse(folder);
  }

  private static Contender entrant(List<RunRecord> repeats) {
    RunConfig config = repeats.getFirst().config();
    List<Summary> summaries = repeats.stream().map(Summary::of).toList();
    List<Contender.Outcome> outcomes = new ArrayList<>();
    for (RunRecord run : repeats) {
      Map<String, JournalEntry> latest = run.latest();
      run.config()
          .plan()
          .forEach(task ->
              outcomes.add(
                  outcome(
                      run,
                      task,
                      Optional.ofNullable(latest.get(task.id())).map(JournalEntry::result))));
    }
    return new Contender(
        Phrases.contestant(config.agent(), config.model(), config.reasoning())
            + (config.cases() == null ? "" : " " + config.cases().footing().mode().label()),
        config.agent(),
        config.model(),
        config.reasoning(),
        "sanity",
        repeats.getFirst().folder(),
        repeats.size(),
        outcomes,
        summaries.stream().map(Summary::usage).reduce(Usage.NONE, Usage::plus),
        terms(config, summaries),
        Phrases.caveats(summaries));
  }

  private static Contender.Outcome outcome(
      RunRecord run, RunConfig.PlannedTask task, Optional<TrialResult> result) {
    return new Contender.Outcome(
        task.id(),
        task.language(),
        task.hash(),
        run.config().repeat(),
        result
            .map(found -> Wording.nameOf(found.status()))
            .orElse(task.skipped() == null ? Contender.Outcome.NOT_RUN : "skipped"),
        task.weight(),
        result.map(TrialResult::weightedScore).orElse(0.0),
        result.map(TrialResult::durationSeconds).orElse(0.0),
        result.map(TrialResult::failure),
        result.map(TrialResult::error).orElse(""),
        result.map(found -> new Contender.Stored(found, run.folder(), task.folder())));
  }

  private static Map<String, String> terms(RunConfig config, List<Summary> summaries) {
    List<TrialResult> results =
        summaries.stream().flatMap(summary -> summary.tasks().stream()).toList();
    Map<String, String> terms = new TreeMap<>();
    terms.put(Differences.TIMEOUT, config.timeout() + " s");
    terms.put(Differences.ATTEMPTS, Integer.toString(config.maxAttempts()));
    terms.put(
        Differences.ISOLATION,
        results.stream()
            .map(result -> result.isolation().sandbox())
            .findFirst()
            .orElse(config.noSandbox() ? "none" : "not known"));
    terms.put(Differences.LEGACY, config.legacy() ? "in the workspace" : "hidden");
    // The harness's own agents use no network and no model.
    if (!AgentSettings.OWN.contains(config.agent())) {
      terms.put(
          "The network",
          config.noSandbox() || config.allowances().unrestrictedNetwork()
              ? "unrestricted"
              : "restricted");
      terms.put("The model", config.mock() ? "a script" : "live");
      terms.put(
          Differences.ALLOWANCES,
          Differences.listed(
              config.allowances().flags().stream()
                  .filter(flag -> !flag.equals("--disable-mcp"))
                  .toList()));
      terms.put("The caps of a trial", Differences.listed(config.trialCaps().phrases()));
      terms.putAll(requireNonNullElse(config.governance(), Governance.NONE).terms());
    }
    config
        .conditions()
        .forEach((name, value) -> {
          if (name.matches("(sandbox|harness)\\..*")) {
            terms.put("The limit " + name, value);
          }
        });
    results.stream()
        .filter(result -> result.toolchain() != null)
        .forEach(result ->
            terms.put("The toolchain " + result.language(), String.valueOf(result.toolchain())));
    return terms;
  }
}
