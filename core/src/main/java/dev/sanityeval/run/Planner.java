package dev.sanityeval.run;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.sanityeval.agent.Choice;
import dev.sanityeval.cases.Case;
import dev.sanityeval.config.Settings;
import dev.sanityeval.problem.Problems;
import dev.sanityeval.sandbox.Shares;
import dev.sanityeval.task.Catalog;
import dev.sanityeval.toolchain.Toolchains;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Turns orders, configuration and tasks into a plan, or into the list of all that is wrong. */
final class Planner {
  /** Each run keeps a file open. */
  private static final int MOST_RUNS = 500;

  private final Context context;
  private final Workplace workplace;
  private final Problems problems;
  private final Map<String, Optional<TaskFacts>> facts = new HashMap<>();
  private final Set<String> names = new HashSet<>();

  /**
   * @param problems may hold faults already, which are then reported with the rest
   */
  Planner(Context context, Workplace workplace, Problems problems) {
    this.workplace = workplace;
    this.context = context;
    this.problems = problems;
  }

  /**
   * @param lacks takes the programs and keys that are missing; a dry run only mentions them
   */
  Plan plan(List<Order> orders, Problems lacks) throws IOException {
    long runCount = orders.stream().mapToLong(Planner::repeats).sum();
    if (orders.stream().anyMatch(order -> repeats(order) < 1) || runCount > MOST_RUNS) {
      problems.add(
          "--repeat", "must be 1 or more, and agents times repeats at most " + MOST_RUNS + ".");
    }
    Settings settings = context.settings(problems);
    Optional<Shares> shares =
        problems.attempt(
            () -> Shares.resolve(settings.sandbox(), context.environment(), context.notices()));
    CaseOptions caseOptions = orders.getFirst().options().cases();
    Optional<Catalog> catalog =
        caseOptions == null ? problems.attempt(context::catalog) : Optional.empty();
    List<Case> cases =
        caseOptions == null
            ? List.of()
            : problems
                .attempt(() -> CasePlanner.select(caseOptions, context.environment()))
                .orElse(List.of());
    Toolchains toolchains = context.toolchains();
    List<RunPlanner> entrants = new ArrayList<>();
    for (Order order : orders.subList(0, Math.min(orders.size(), MOST_RUNS))) {
      RunPlanner entrant = new RunPlanner(context, workplace, order, settings, problems);
      if (caseOptions == null) {
        entrant.check(
            catalog,
            task -> facts.computeIfAbsent(task.id(), _ -> TaskFacts.of(task, toolchains, problems)),
            lacks);
      } else {
        entrant.check(
            new CasePlanner(context, settings, caseOptions, cases, problems), toolchains, lacks);
      }
      entrants.add(entrant);
    }
    shares.ifPresent(found ->
        new Exposure(context.environment(), found)
            .check(
                settings,
                entrants.stream().map(RunPlanner::ruleset).toList(),
                context.notices(),
                problems));
    problems.throwIfAny();

    List<Plan.Run> runs = new ArrayList<>();
    List<Slot> slots = new ArrayList<>();
    Instant now = context.now();
    String timestamp = context.timestamp();
    for (int entrant = 0; entrant < orders.size(); entrant++) {
      RunPlanner planner = entrants.get(entrant);
      int repeats = repeats(orders.get(entrant));
      String name = runCount == 1 ? "" : folderName(planner.contestant().choice());
      for (int repeat = 1; repeat <= repeats; repeat++) {
        Plan.Run run =
            new Plan.Run(
                runs.size(),
                entrant,
                repeats == 1 ? name : name + "_r" + repeat,
                planner.contestant(),
                planner.ruleset(),
                planner.config(repeat, now, timestamp));
        runs.add(run);
        List<Plan.Trial> trials = planner.trials(run);
        for (int task = 0; task < trials.size(); task++) {
          slots.add(
              new Slot(
                  repeat,
                  task,
                  Math.floorMod(entrant - task - repeat + 1, orders.size()),
                  trials.get(task)));
        }
      }
    }
    slots.sort(
        Comparator.comparingInt(Slot::repeat)
            .thenComparingInt(Slot::task)
            .thenComparingInt(Slot::turn));
    List<Plan.Trial> trials = slots.stream().map(Slot::trial).toList();
    CasePlanner.checkRecordTargets(trials, context.environment(), problems);
    problems.throwIfAny();
    return new Plan(context, settings, shares.orElseThrow(), runs, trials);
  }

  /**
   * All agents meet a task at about the same time, and take turns to go first, so that a provider's
   * bad hour hits all alike.
   */
  private record Slot(int repeat, int task, int turn, Plan.Trial trial) {}

  private static int repeats(Order order) {
    return requireNonNullElse(order.repeats(), 1);
  }

  /** With no underscore, which sets off the repeat, and distinct even where case is not. */
  private String folderName(Choice choice) {
    String words =
        Stream.of(
                choice.agent(),
                requireNonNullElse(choice.model(), ""),
                requireNonNullElse(choice.reasoning(), ""))
            .collect(joining("-"))
            .replaceAll("[^A-Za-z0-9.]+", "-")
            .replaceAll("^[.-]+|[.-]+$", "");
    // It must not be taken for one of the plan's own files.
    String base =
        words.isEmpty()
            ? "agent"
            : words
                .substring(0, Math.min(words.length(), 100))
                .replaceFirst("\\.(json|html|md)$", "-$1");
    String name = base;
    for (int n = 2; !names.add(name.toLowerCase(Locale.ROOT)); n++) {
      name = base + "-" + n;
    }
    return name;
  }
}
