package dev.sanityeval.gateway.server;

import dev.sanityeval.domain.trace.Behaviour;
import dev.sanityeval.domain.trial.HostAccess;
import dev.sanityeval.domain.usage.Usage;
import dev.sanityeval.domain.usage.UsageReport;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * All that went through a trial's door.
 *
 * @param usageReport null for an agent whose calls do not go through the gateway
 * @param answered whether any model had a say there
 * @param fault what went wrong with the last call to the run's model
 * @param refusal why the gateway itself last turned a call away
 */
public record GatewayReport(
    @Nullable UsageReport usageReport,
    @Nullable Behaviour behaviour,
    boolean answered,
    Optional<ProviderFault> fault,
    Optional<Cutoff> cutoff,
    Optional<String> refusal,
    HostAccess hosts) {
  public static final GatewayReport NONE =
      new GatewayReport(
          null,
          null,
          false,
          Optional.empty(),
          Optional.empty(),
          Optional.empty(),
          new HostAccess(List.of(), List.of(), List.of()));

  public Usage usage() {
    return usageReport == null ? Usage.NONE : usageReport.usage();
  }

  /** For a trial whose tool calls were traced apart from its door. */
  public GatewayReport with(Behaviour traced) {
    return new GatewayReport(usageReport, traced, answered, fault, cutoff, refusal, hosts);
  }
}
