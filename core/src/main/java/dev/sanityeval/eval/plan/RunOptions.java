package dev.sanityeval.eval.plan;

import dev.sanityeval.domain.run.AgentOptions;
import dev.sanityeval.domain.run.BatchEntry;
import dev.sanityeval.domain.run.CaseOptions;
import dev.sanityeval.domain.run.PolicyOptions;
import dev.sanityeval.domain.run.RunConfig;
import dev.sanityeval.domain.run.ScheduleOptions;
import dev.sanityeval.domain.run.TaskOptions;
import dev.sanityeval.domain.run.TrialOptions;
import dev.sanityeval.support.config.AgentCapabilities;
import dev.sanityeval.support.errors.Problems;
import org.jspecify.annotations.Nullable;

/**
 * The options of {@code eval}, {@code batch} or {@code test}, in groups. Each group has its own
 * batch keys, merge, validation and resume rule, so a new option changes only its group.
 *
 * @param agentName null if it was not given
 * @param cases null unless the tasks are cases
 */
public record RunOptions(
    @Nullable String agentName,
    AgentOptions agent,
    AgentCapabilities capabilities,
    PolicyOptions policy,
    TaskOptions tasks,
    TrialOptions trial,
    ScheduleOptions schedule,
    @Nullable CaseOptions cases) {

  static RunOptions read(BatchEntry entry) {
    return new RunOptions(
        entry.run().requiredText("agent"),
        AgentOptions.read(entry),
        AgentCapabilities.readBatch(entry.run(), entry.defaults()),
        PolicyOptions.read(entry),
        TaskOptions.read(entry),
        TrialOptions.read(entry),
        ScheduleOptions.read(entry),
        null);
  }

  /** The options that plan a stored run again. */
  public static RunOptions of(RunConfig stored) {
    return new RunOptions(
        stored.agent(),
        stored.sources().agent(),
        stored.capabilities(),
        stored.sources().policy(),
        TaskOptions.named(stored.taskList()),
        stored.trial(),
        stored.schedule(),
        stored.cases());
  }

  /**
   * These options, with the other's value for each that was not given. The other decides whether
   * the tasks are cases.
   */
  public RunOptions over(RunOptions other) {
    return new RunOptions(
        agentName != null ? agentName : other.agentName,
        agent.over(other.agent),
        capabilities.and(other.capabilities),
        policy.over(other.policy),
        tasks.over(other.tasks),
        trial.over(other.trial),
        schedule.over(other.schedule),
        cases == null || other.cases == null ? other.cases : cases.over(other.cases));
  }

  public RunOptions withAgent(
      @Nullable String agentName, AgentOptions agent, PolicyOptions policy) {
    return new RunOptions(agentName, agent, capabilities, policy, tasks, trial, schedule, cases);
  }

  void check(Problems problems) {
    schedule.check(problems);
    trial.check(problems);
    agent.check(problems);
  }
}
