package dev.sanityeval.gateway.server;

import dev.sanityeval.domain.trace.Behaviour;
import dev.sanityeval.domain.trial.HostAccess;
import dev.sanityeval.domain.usage.Usage;
import dev.sanityeval.domain.usage.UsageReport;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What happened at a trial's endpoint.
 *
 * @param usageReport null for an agent whose calls do not go through the gateway
 * @param fault what went wrong with the last call to the run's model
 * @param refusal why the gateway itself last refused a call
 */
public record GatewayReport(
    @Nullable UsageReport usageReport,
    @Nullable Behaviour behaviour,
    ModelWork work,
    Optional<ProviderFault> fault,
    Optional<Cutoff> cutoff,
    Optional<String> refusal,
    HostAccess hosts) {
  private static final HostAccess NO_HOSTS = new HostAccess(List.of(), List.of(), List.of());
  public static final GatewayReport NONE =
      new GatewayReport(
          null,
          null,
          ModelWork.NONE,
          Optional.empty(),
          Optional.empty(),
          Optional.empty(),
          NO_HOSTS);

  public Usage usage() {
    return usageReport == null ? Usage.NONE : usageReport.usage();
  }

  /** Adds the behaviour of an agent that traces its own tool calls. */
  public GatewayReport with(Behaviour traced) {
    return new GatewayReport(usageReport, traced, work, fault, cutoff, refusal, hosts);
  }
}
