package dev.sanityeval.cli;

import dev.sanityeval.config.Environment;
import dev.sanityeval.problem.Problems;
import dev.sanityeval.run.EvalOptions;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags of a plan whose trials are tasks: those of {@code eval} and {@code batch}. */
final class TaskPlanFlags extends PlanFlags {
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
      description = "Let a YAML script stand in for the model.")
  @Nullable String mock;

  /** For no agent yet, and with no selection of tasks. */
  EvalOptions options(Environment environment, Problems problems) {
    return options(
        environment,
        legacy,
        mock == null ? null : environment.path(mock),
        maxAttempts,
        null,
        problems);
  }
}
