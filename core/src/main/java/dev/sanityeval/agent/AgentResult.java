package dev.sanityeval.agent;

import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.domain.usage.UsageReport;
import dev.sanityeval.gateway.server.GatewayReport;
import dev.sanityeval.gateway.server.ModelWork;
import dev.sanityeval.gateway.server.ProviderFault;
import java.util.Optional;

/**
 * How an agent's work went, whatever files it left.
 *
 * @param needsModel whether it is set up to use a model whose answers would show. A script is not.
 * @param work as the gateway saw it, or else as the CLI reported it
 * @param fault what went wrong with the last call to the model
 */
public record AgentResult(
    AgentSession.Attempts attempts,
    GatewayReport gatewayReport,
    boolean needsModel,
    ModelWork work,
    Optional<ProviderFault> fault) {
  /** One command, with no model behind it. */
  public static AgentResult withoutModel(ExitStatus exit) {
    return of(AgentSession.Attempts.one(exit), GatewayReport.NONE, false);
  }

  /** Of an agent whose calls all went through the gateway. */
  public static AgentResult of(
      AgentSession.Attempts attempts, GatewayReport report, boolean needsModel) {
    return new AgentResult(attempts, report, needsModel, report.work(), report.fault());
  }

  /** Of the last attempt. */
  public ExitStatus exit() {
    return attempts.last();
  }

  /** How many model calls the gateway admitted. */
  public long requests() {
    UsageReport usage = gatewayReport.usageReport();
    return usage == null ? 0 : usage.requests();
  }

  /** Whether the gateway saw its calls. If not, a fault is only what the CLI reported. */
  public boolean metered() {
    return gatewayReport.usageReport() != null;
  }
}
