package dev.sanityeval.grading;

import dev.sanityeval.agent.Agent;
import dev.sanityeval.agent.ResolvedAgent;
import dev.sanityeval.domain.run.RunConfig;
import dev.sanityeval.gateway.server.TrialAccount;
import dev.sanityeval.support.io.Redactor;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;

/**
 * The trial that a {@link GradingSession} serves.
 *
 * @param workspace new and empty; it is deleted once the solution has been collected
 * @param ignored folders in the workspace that are the harness's
 * @param timeout of each attempt
 * @param account counts what the trial spends on models
 */
public record TrialContext(
    RunConfig config,
    ResolvedAgent resolvedAgent,
    Agent agent,
    Path workspace,
    Set<Path> ignored,
    Duration timeout,
    TrialAccount account,
    TrialFiles files) {
  public Redactor redactor() {
    return resolvedAgent.redactor();
  }
}
