package dev.sanityeval.agent;

import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.gateway.server.GatewayReport;
import dev.sanityeval.gateway.server.ProviderFault;
import java.time.Duration;
import java.util.Optional;

/**
 * How an agent's turn went, whatever it left behind.
 *
 * @param exit of the last attempt
 * @param elapsed in all attempts
 * @param modelAnswered whether the gateway saw a model answer, or else the CLI reported that one
 *     did
 * @param fault what went wrong with the last call to the model
 * @param loopStats only the native agent has one
 */
public record AgentResult(
    ExitStatus exit,
    int attempts,
    Duration elapsed,
    GatewayReport gatewayReport,
    boolean modelAnswered,
    Optional<ProviderFault> fault,
    Optional<LoopStats> loopStats) {
  public static final AgentResult INSTANT =
      of(new ExitStatus(ExitStatus.Reason.EXITED, 0, Duration.ZERO));

  /** One command, with no model behind it. */
  public static AgentResult of(ExitStatus exit) {
    return new AgentResult(
        exit, 1, exit.elapsed(), GatewayReport.NONE, false, Optional.empty(), Optional.empty());
  }

  /** Whether the gateway saw its calls. If not, a fault is the CLI's own word. */
  public boolean metered() {
    return gatewayReport.usageReport() != null;
  }
}
