package dev.sanityeval.agent;

import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.environment.toolchain.TrialEnvironment;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * A task or a case whose workspace is ready for an agent.
 *
 * @param prompt takes the sentence about the agent's network access
 * @param testCommand what the agent can run to test its work; empty if there is nothing
 * @param overrides empty unless it is a case
 */
public record StagedTask(
    TrialEnvironment environment,
    UnaryOperator<String> prompt,
    List<String> testCommand,
    int maxAttempts,
    Reference reference,
    Optional<CaseOverrides> overrides) {
  /** Applies the task's own solution, as an agent would. */
  public interface Reference {
    ExitStatus INSTANT = new ExitStatus(ExitStatus.Reason.EXITED, 0, Duration.ZERO);

    ExitStatus apply(OutputStream log) throws IOException;
  }
}
