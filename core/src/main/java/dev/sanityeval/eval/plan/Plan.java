package dev.sanityeval.eval.plan;

import dev.sanityeval.agent.ResolvedAgent;
import dev.sanityeval.domain.run.RunConfig;
import dev.sanityeval.domain.trial.JournalEntry;
import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.environment.sandbox.SharedPaths;
import dev.sanityeval.eval.store.RunRecord;
import dev.sanityeval.gateway.policy.Permissions;
import dev.sanityeval.grading.cases.run.CaseSetup;
import dev.sanityeval.support.config.Settings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * A list of trials, with everything about them checked and nothing started.
 *
 * @param runs each agent's repeats together, in the order that the user named the agents
 * @param trials in the order that they start
 */
public record Plan(
    CommandContext context,
    Settings settings,
    SharedPaths shares,
    List<Run> runs,
    List<Trial> trials) {
  /**
   * One agent on each task, once. It has a folder and a journal of its own.
   *
   * @param index its position in {@code runs}
   * @param agentIndex the same for the repeats of one agent
   * @param name its folder's name in the plan's; empty if it is the plan's only run
   */
  public record Run(
      int index,
      int agentIndex,
      String name,
      ResolvedAgent resolvedAgent,
      RunPolicy runPolicy,
      RunConfig config) {
    private Run with(UnaryOperator<RunConfig> change) {
      return new Run(index, agentIndex, name, resolvedAgent, runPolicy, change.apply(config));
    }
  }

  /**
   * One agent on one task or case, once.
   *
   * @param timeout of each attempt
   */
  public record Trial(Run run, TrialSubject subject, Duration timeout) {
    public RunConfig.PlannedTask planned() {
      return subject.planned();
    }

    public String id() {
      return planned().id();
    }

    /** Empty for a task. */
    public Optional<CaseSetup> caseSetup() {
      return subject instanceof TrialSubject.OfCase one
          ? Optional.of(one.setup())
          : Optional.empty();
    }

    /** Whether a case's script or recording answers, so that a provider's errors may be staged. */
    public boolean isMockedCase() {
      return caseSetup().isPresent() && run.config().mock();
    }

    /** Unique among the trials of the plan. */
    public String title() {
      return (run.name() + " " + id()).strip();
    }

    public ResolvedAgent resolvedAgent() {
      return run.resolvedAgent();
    }

    /** The run's, and on top of them a case's own. */
    public Permissions permissions() {
      Permissions ofRun = run.runPolicy().permissions();
      return caseSetup().map(found -> ofRun.tightenedBy(found.subject().policy())).orElse(ofRun);
    }
  }

  /** A configuration from which to read what all runs share: sandbox, parallelism and run caps. */
  public RunConfig common() {
    return runs.getFirst().config();
  }

  /** With other configurations, and only the trials that those plan. */
  public Plan with(UnaryOperator<RunConfig> change) {
    List<Run> changed = runs.stream().map(run -> run.with(change)).toList();
    List<Set<RunConfig.PlannedTask>> planned =
        changed.stream().map(run -> Set.copyOf(run.config().plan())).toList();
    List<Trial> kept = new ArrayList<>();
    for (Trial trial : trials) {
      int run = trial.run().index();
      if (planned.get(run).contains(trial.planned())) {
        kept.add(new Trial(changed.get(run), trial.subject(), trial.timeout()));
      }
    }
    return new Plan(context, settings, shares, changed, kept);
  }

  /** With only the trials that are neither scored nor skipped yet. */
  public Plan remainderOf(List<RunRecord> records) {
    List<Map<String, JournalEntry>> latest = records.stream().map(RunRecord::latest).toList();
    List<Trial> open = new ArrayList<>();
    for (Trial trial : trials) {
      JournalEntry entry = latest.get(trial.run().index()).get(trial.id());
      if (entry == null || !entry.result().settled()) {
        open.add(trial);
      }
    }
    return new Plan(context, settings, shares, runs, open);
  }
}
