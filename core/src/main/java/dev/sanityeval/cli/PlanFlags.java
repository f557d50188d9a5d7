package dev.sanityeval.cli;

import dev.sanityeval.domain.run.AgentOptions;
import dev.sanityeval.domain.run.CaseOptions;
import dev.sanityeval.domain.run.PolicyOptions;
import dev.sanityeval.domain.run.ScheduleOptions;
import dev.sanityeval.domain.run.TaskOptions;
import dev.sanityeval.domain.run.TrialOptions;
import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.eval.ExecutionTarget;
import dev.sanityeval.eval.plan.RunOptions;
import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.errors.Problems;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags of {@code eval}, {@code batch} and {@code test} that become {@link RunOptions}. */
class PlanFlags {
  /** The flags that {@code test} does not have. */
  static final class ForTasks {
    @Option(
        names = "--max-attempts",
        paramLabel = "N",
        description = "Let the agent try again after failed public tests. Default: 1.")
    @Nullable Integer maxAttempts;

    @Option(names = "--legacy", description = "Put the hidden tests in the workspace.")
    boolean legacy;

    @Option(
        names = "--mock",
        paramLabel = "SCRIPT",
        description = "Replace the model with a YAML script.")
    @Nullable String mock;
  }

  @Option(
      names = "--repeat",
      paramLabel = "N",
      description = "Run each agent on each task this often. Default: 1.")
  @Nullable Integer repeat;

  @Option(names = "--parallel", paramLabel = "N", description = "Trials at a time. Default: 1.")
  @Nullable Integer parallel;

  @Option(
      names = "--timeout",
      paramLabel = "S",
      description = "The agent's seconds for an attempt. Default: 600.")
  @Nullable Integer timeout;

  @Mixin MinScoreFlag minimum;

  @Option(
      names = "--shard",
      paramLabel = "I/N",
      description = "Run only the Ith of N shares of the plan, for `sanity merge` to join.")
  @Nullable String shard;

  @Option(
      names = "--output",
      paramLabel = "DIR",
      description = "A new folder for the results. Default: under eval-results/.")
  @Nullable String output;

  @Option(
      names = "--resume",
      paramLabel = "DIR",
      description = "Finish an earlier run. Needs no other flag.")
  @Nullable String resume;

  @Option(names = "--dry-run", description = "Show the plan. Installs and starts nothing.")
  boolean dryRun;

  @Option(names = "--keep-workspaces", description = "Keep each workspace as the agent left it.")
  boolean keepWorkspaces;

  @Option(
      names = "--policy",
      paramLabel = "FILE",
      description = "Hold tool calls to a JSON or TOML file, or to development or unattended.")
  @Nullable String policy;

  @Option(
      names = "--role",
      paramLabel = "R",
      description = "The policy's role that the agent starts in.")
  @Nullable String role;

  @Mixin CapFlags caps;
  @Mixin CapabilityFlags capabilities;
  @Mixin SandboxFlags sandbox;
  @Mixin JsonFlag json;

  /** Where the trials run. */
  ExecutionTarget target(CommandContext context, Problems problems) {
    return ExecutionTarget.LOCAL;
  }

  RunOptions options(
      @Nullable String agent,
      ModelFlags models,
      TaskOptions tasks,
      ForTasks forTasks,
      @Nullable CaseOptions cases,
      ProcessEnvironment environment,
      Problems problems) {
    sandbox.check(problems);
    minimum.check(problems);
    if (shard != null && minimum.percent != null) {
      problems.add(
          "--min-score", "is about the whole plan, and not one shard. Give it to `sanity merge`.");
    }
    if (resume != null
        && output != null
        && !environment.path(output).equals(environment.path(resume))) {
      problems.add("--output", "a resumed run stays in its folder. Leave the flag out.");
    }
    String mock = forTasks.mock == null ? null : environment.path(forTasks.mock).toString();
    return new RunOptions(
        agent,
        new AgentOptions(mock, models.model, models.reasoning, timeout, models.provider),
        capabilities.capabilities(),
        PolicyOptions.of(policy, role, environment),
        tasks,
        new TrialOptions(
            sandbox.none,
            forTasks.legacy,
            keepWorkspaces,
            forTasks.maxAttempts,
            caps.ofTrial(problems)),
        new ScheduleOptions(parallel, caps.ofRun(problems)),
        cases);
  }
}
