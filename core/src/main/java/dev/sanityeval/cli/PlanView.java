package dev.sanityeval.cli;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.sanityeval.policy.Governance;
import dev.sanityeval.problem.Wording;
import dev.sanityeval.report.Phrases;
import dev.sanityeval.run.CaseOptions;
import dev.sanityeval.run.Hub;
import dev.sanityeval.run.Plan;
import dev.sanityeval.run.RunConfig;
import dev.sanityeval.storage.Json;
import dev.sanityeval.task.Task;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** A plan before it runs. */
final class PlanView {
  private PlanView() {}

  private record Runs(int formatVersion, List<RunConfig> runs) {}

  static void print(Plan plan, boolean json, Terminal terminal) {
    if (json) {
      terminal.printJson(
          plan.runs().size() == 1
              ? plan.common()
              : new Runs(Json.FORMAT_VERSION, plan.runs().stream().map(Plan.Run::config).toList()));
      return;
    }
    terminal.print(headline(plan));
    terms(plan).forEach(terminal::print);
    if (plan.common().cases() != null) {
      CaseView.printPlan(plan, terminal);
      return;
    }
    List<List<String>> rows = new ArrayList<>();
    rows.add(List.of("TRIAL", "TIER", "DIFFICULTY", "WEIGHT", "AGENT TIMEOUT"));
    for (Plan.Trial trial : plan.trials()) {
      Task task = trial.task();
      rows.add(
          List.of(
              trial.title(),
              task.tier(),
              task.difficulty(),
              Phrases.score(task.weight()),
              trial.timeout().toSeconds() + " s"));
    }
    terminal.printTable(rows);
  }

  static String headline(Plan plan) {
    CaseOptions cases = plan.common().cases();
    long tasks = plan.trials().stream().map(Plan.Trial::id).distinct().count();
    return "%s on %s%s, %d at a time, %s"
        .formatted(
            entrants(plan).stream()
                .map(runs ->
                    name(runs.getFirst()) + (runs.size() > 1 ? " " + runs.size() + " times" : ""))
                .collect(joining(", ")),
            cases == null
                ? Wording.count(tasks, "task")
                : Wording.count(tasks, "case") + " in " + cases.footing().mode().label() + " mode",
            plan.runs().size() > 1 ? " (" + Wording.count(plan.trials().size(), "trial") + ")" : "",
            plan.common().parallel(),
            where(plan));
  }

  private static String where(Plan plan) {
    Hub hub = plan.common().cluster();
    if (hub != null) {
      return "on the workers of " + hub.address();
    }
    return plan.common().noSandbox()
        ? "with no sandbox"
        : switch (plan.settings().sandbox().backend()) {
          case AUTO -> "in a sandbox";
          case BWRAP -> "in bubblewrap";
          case DOCKER -> "in Docker";
          case PODMAN -> "in Podman";
        };
  }

  /** What the plan may spend, and what its agents are allowed. */
  static List<String> terms(Plan plan) {
    List<String> terms = new ArrayList<>();
    Optional.ofNullable(plan.common().shard())
        .ifPresent(shard -> terms.add("Shard " + shard + " of the plan"));
    if (plan.common().cases() == null) {
      terms.add(
          "Up to %s a task, %d in all"
              .formatted(
                  Wording.count(
                      plan.runs().stream()
                          .mapToInt(run -> run.config().maxAttempts())
                          .max()
                          .orElseThrow(),
                      "attempt"),
                  plan.trials().stream()
                      .mapToLong(trial -> trial.run().config().maxAttempts())
                      .sum()));
    }
    addIfAny("Caps of the run: ", plan.common().runCaps().phrases(), terms);
    List<List<Plan.Run>> entrants = entrants(plan);
    for (List<Plan.Run> runs : entrants) {
      RunConfig config = runs.getFirst().config();
      String who = entrants.size() > 1 ? " for " + name(runs.getFirst()) : "";
      addIfAny("Caps of each trial" + who + ": ", config.trialCaps().phrases(), terms);
      addIfAny(
          "Held to" + who + ": ",
          requireNonNullElse(config.governance(), Governance.NONE).phrases(),
          terms);
      addIfAny("Allowed" + who + ": ", config.allowances().flags(), terms);
    }
    return terms;
  }

  private static void addIfAny(String title, List<String> items, List<String> lines) {
    if (!items.isEmpty()) {
      lines.add(title + String.join(", ", items));
    }
  }

  private static List<List<Plan.Run>> entrants(Plan plan) {
    return List.copyOf(
        plan.runs().stream()
            .collect(Collectors.groupingBy(Plan.Run::entrant, TreeMap::new, Collectors.toList()))
            .values());
  }

  private static String name(Plan.Run run) {
    return Phrases.contestant(run.config().agent(), run.config().model(), run.config().reasoning());
  }
}
