package dev.sanityeval.cli;

import dev.sanityeval.domain.run.CaseOptions;
import dev.sanityeval.domain.run.PolicyOptions;
import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.eval.ExecutionTarget;
import dev.sanityeval.eval.plan.RunOptions;
import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.errors.Problems;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags that {@code eval}, {@code batch} and {@code test} share. */
class PlanFlags {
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

  /** For no agent yet, and with no selection of tasks. */
  RunOptions options(
      ProcessEnvironment environment,
      boolean legacy,
      @Nullable Path mock,
      @Nullable Integer maxAttempts,
      @Nullable CaseOptions cases,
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
    return new RunOptions(
        null,
        null,
        null,
        null,
        List.of(),
        List.of(),
        List.of(),
        parallel,
        timeout,
        keepWorkspaces,
        legacy,
        sandbox.none,
        mock,
        null,
        capabilities.capabilities(),
        PolicyOptions.of(policy, role, environment),
        maxAttempts,
        caps.ofRun(problems),
        caps.ofTrial(problems),
        cases);
  }
}
