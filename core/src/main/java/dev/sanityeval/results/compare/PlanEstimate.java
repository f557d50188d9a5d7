package dev.sanityeval.results.compare;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import dev.sanityeval.domain.run.RunConfig;
import dev.sanityeval.eval.plan.Plan;
import dev.sanityeval.results.compare.AgentResults.Outcome;
import dev.sanityeval.results.report.SummaryText;
import dev.sanityeval.support.config.AgentSettings;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.statistics.DetectableGap;
import dev.sanityeval.support.statistics.PassRate;
import dev.sanityeval.support.statistics.TaskTally;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a plan is likely to take, and what it can show. A figure is null where nothing tells.
 *
 * @param seconds from its start to its end, without installs
 * @param detectableGap in points; for one agent, against another run of the same size
 * @param trialsMatched how many of its trials have an earlier one of the same agent, model and task
 */
public record PlanEstimate(
    @Nullable Double costUsd,
    @Nullable Double seconds,
    @Nullable Double detectableGap,
    int trialsMatched) {
  /** Earlier trials of some agents, by task. */
  private record Sample(
      Map<String, List<Outcome>> byTask, Optional<Double> meanCost, Optional<Double> meanSeconds) {
    static Sample of(Stream<AgentResults> agents) {
      List<Outcome> all =
          agents.flatMap(agent -> agent.outcomes().stream()).filter(Outcome::scored).toList();
      return new Sample(
          all.stream().collect(groupingBy(Outcome::task)),
          mean(all, Outcome::cost),
          mean(all, PlanEstimate::secondsOf));
    }

    List<Outcome> on(String task) {
      return byTask.getOrDefault(task, List.of());
    }
  }

  private static Optional<Double> secondsOf(Outcome one) {
    return Optional.of(one.seconds());
  }

  public static PlanEstimate of(Plan plan, List<AgentResults> earlier) {
    Map<Integer, Sample> samples = new HashMap<>();
    Map<Integer, Boolean> exact = new HashMap<>();
    double cost = 0;
    double seconds = 0;
    double longest = 0;
    int matched = 0;
    for (Plan.Trial trial : plan.trials()) {
      RunConfig config = trial.run().config();
      int index = trial.run().agentIndex();
      Sample sample =
          samples.computeIfAbsent(index, _ -> Sample.of(nearest(config, earlier).stream()));
      List<Outcome> same = sample.on(trial.id());
      boolean free = AgentSettings.BUILT_IN.contains(config.agent());
      cost += free ? 0 : mean(same, Outcome::cost).or(sample::meanCost).orElse(Double.NaN);
      double own = mean(same, PlanEstimate::secondsOf).or(sample::meanSeconds).orElse(Double.NaN);
      seconds += own;
      longest = Math.max(longest, own);
      matched +=
          !same.isEmpty()
                  && exact.computeIfAbsent(
                      index, _ -> earlier.stream().anyMatch(agent -> likeness(config, agent) == 3))
              ? 1
              : 0;
    }
    double elapsed = Math.max(longest, seconds / plan.common().schedule().trialsAtATime());
    return new PlanEstimate(
        Double.isNaN(cost) ? null : PassRate.round(cost),
        Double.isNaN(elapsed) ? null : Math.rint(elapsed * 10) / 10,
        gap(plan, earlier).orElse(null),
        matched);
  }

  /** The same model says more about a cost than the same agent does. */
  private static int likeness(RunConfig config, AgentResults agent) {
    return (Objects.equals(agent.model(), config.model()) ? 2 : 0)
        + (agent.agent().equals(config.agent()) ? 1 : 0);
  }

  private static List<AgentResults> nearest(RunConfig config, List<AgentResults> earlier) {
    List<AgentResults> usable =
        earlier.stream()
            .filter(agent ->
                agent.agent().equals(config.agent())
                    || !AgentSettings.BUILT_IN.contains(agent.agent()))
            .toList();
    int best = usable.stream().mapToInt(agent -> likeness(config, agent)).max().orElse(0);
    return usable.stream().filter(agent -> likeness(config, agent) == best).toList();
  }

  private static Optional<Double> mean(
      List<Outcome> trials, Function<Outcome, Optional<Double>> amount) {
    return trials.stream()
        .flatMap(one -> amount.apply(one).stream())
        .mapToDouble(Double::doubleValue)
        .average()
        .stream()
        .boxed()
        .findFirst();
  }

  private static Optional<Double> gap(Plan plan, List<AgentResults> earlier) {
    Set<String> tasks = Set.copyOf(plan.common().taskList());
    Collection<Long> repeats =
        plan.runs().stream().collect(groupingBy(Plan.Run::agentIndex, counting())).values();
    List<TaskTally> seen =
        earlier.stream()
            .filter(agent -> !AgentSettings.BUILT_IN.contains(agent.agent()))
            .flatMap(agent -> agent.tallies(one -> tasks.contains(one.task())).values().stream())
            .toList();
    return DetectableGap.of(
        tasks.size(),
        Collections.min(repeats),
        Math.max(1, repeats.size() * (repeats.size() - 1) / 2),
        seen);
  }

  public List<String> describe(int trials) {
    List<String> lines = new ArrayList<>();
    lines.add(
        detectableGap == null
            ? "Too few tasks to tell two agents apart by their passes"
            : "Smallest gap in passes that it is likely to detect: "
                + Wording.amount(detectableGap, "point"));
    if (seconds != null) {
      lines.add(
          "Likely cost %s, and time %s; %d of %s have an earlier one of the same agent and model"
              .formatted(
                  costUsd == null ? "unknown" : Wording.dollars(costUsd),
                  SummaryText.seconds(seconds),
                  trialsMatched,
                  Wording.count(trials, "trial")));
    }
    return lines;
  }
}
