package dev.sanityeval.agent;

import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.gateway.server.GatewayReport;
import dev.sanityeval.gateway.server.ProviderFault;
import java.util.Optional;

/**
 * How an agent's work went, whatever files it left.
 *
 * @param modelAnswered whether the gateway saw a model answer, or else the CLI reported that one
 *     did
 * @param fault what went wrong with the last call to the model
 */
public record AgentResult(
    AgentSession.Attempts attempts,
    GatewayReport gatewayReport,
    boolean modelAnswered,
    Optional<ProviderFault> fault) {
  /** One command, with no model behind it. */
  public static AgentResult withoutModel(ExitStatus exit) {
    return of(AgentSession.Attempts.one(exit), GatewayReport.NONE);
  }

  /** Of an agent whose calls all went through the gateway. */
  public static AgentResult of(AgentSession.Attempts attempts, GatewayReport report) {
    return new AgentResult(attempts, report, report.answered(), report.fault());
  }

  /** Of the last attempt. */
  public ExitStatus exit() {
    return attempts.last();
  }

  /** Whether the gateway saw its calls. If not, a fault is only what the CLI reported. */
  public boolean metered() {
    return gatewayReport.usageReport() != null;
  }
}
