package dev.sanityeval.authoring.audit;

import static java.util.Objects.requireNonNullElse;

import dev.sanityeval.domain.trial.TestResult;
import dev.sanityeval.domain.trial.TestStatus;
import dev.sanityeval.domain.trial.TrialResult;
import dev.sanityeval.eval.plan.RunOptions;
import dev.sanityeval.eval.store.RunRecord;
import dev.sanityeval.eval.store.RunStore;
import dev.sanityeval.eval.store.StoredTrial;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.io.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * The tasks and tests that finished runs call into question. The built-in {@code reference} and
 * {@code noop} are left out, and so is every unscored trial.
 *
 * @param agents how many different set-ups of agents the runs have
 * @param tasks how many tasks they have a score for; an edited task counts again
 */
public record TaskAudit(
    int agents, int tasks, List<FailedTests> failedByAll, List<Undecided> tellNobodyApart) {
  private static final Set<String> BUILT_IN = Set.of("reference", "noop");

  /**
   * Tests that no trial passed, of those trials in which the tests ran.
   *
   * @param onlyObstacle whether a trial passed every other test of the task
   */
  public record FailedTests(String task, int trials, List<String> tests, boolean onlyObstacle) {}

  /** A task that every trial passed, or none did. */
  public record Undecided(String task, int agents, int trials, boolean passed) {}

  private record Trial(String agent, TrialResult result, List<TestResult> tests) {}

  /**
   * @throws InputException if a folder holds no run, or no run has a score of a real agent
   */
  public static TaskAudit of(List<Path> folders) throws IOException {
    Map<String, List<Trial>> byTask = new TreeMap<>();
    Set<String> agents = new HashSet<>();
    Set<String> journals = new HashSet<>();
    for (Path folder : folders) {
      for (RunRecord run : RunStore.readAll(folder)) {
        if (BUILT_IN.contains(run.config().agent()) || !journals.add(run.journalHash())) {
          continue;
        }
        String agent = run.config().agent() + Json.compact(RunOptions.of(run.config()).agent());
        for (StoredTrial trial : run.trials().stream().filter(StoredTrial::scored).toList()) {
          agents.add(agent);
          byTask
              .computeIfAbsent(
                  trial.task().id() + " " + trial.task().hash(), _ -> new ArrayList<>())
              .add(new Trial(agent, trial.result().orElseThrow(), RunStore.readTests(trial)));
        }
      }
    }
    if (byTask.isEmpty()) {
      throw new InputException(
          "These runs have no scored trial of an agent other than reference and noop. Name runs of real agents.");
    }
    return new TaskAudit(
        agents.size(),
        byTask.size(),
        byTask.values().stream().flatMap(trials -> failedTests(trials).stream()).toList(),
        byTask.values().stream().flatMap(trials -> undecided(trials).stream()).toList());
  }

  private static Optional<FailedTests> failedTests(List<Trial> all) {
    // A solution that does not compile says nothing about any one test.
    List<Trial> trials =
        all.stream()
            .filter(trial ->
                trial.tests().stream().anyMatch(test -> test.status() != TestStatus.MISSING))
            .toList();
    if (trials.size() < 2) {
      return Optional.empty();
    }
    Set<String> failed = notPassed(trials.getFirst());
    trials.forEach(trial -> failed.retainAll(notPassed(trial)));
    boolean onlyObstacle =
        trials.stream()
            .anyMatch(trial ->
                notPassed(trial).equals(failed)
                    && requireNonNullElse(trial.result().score(), 0.0) > 0);
    return failed.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new FailedTests(
                trials.getFirst().result().id(), trials.size(), List.copyOf(failed), onlyObstacle));
  }

  private static Set<String> notPassed(Trial trial) {
    return trial.tests().stream()
        .filter(test -> test.status() != TestStatus.PASSED)
        .map(TestResult::name)
        .collect(Collectors.toCollection(TreeSet::new));
  }

  private static Optional<Undecided> undecided(List<Trial> trials) {
    int agents = (int) trials.stream().map(Trial::agent).distinct().count();
    TrialResult first = trials.getFirst().result();
    boolean alike = trials.stream().allMatch(trial -> trial.result().passed() == first.passed());
    return agents > 1 && alike
        ? Optional.of(new Undecided(first.id(), agents, trials.size(), first.passed()))
        : Optional.empty();
  }
}
