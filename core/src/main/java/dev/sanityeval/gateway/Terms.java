package dev.sanityeval.gateway;

import dev.sanityeval.config.Caps;
import dev.sanityeval.config.HostPattern;
import dev.sanityeval.model.StandIn;
import dev.sanityeval.model.Witness;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What one trial may do at its door.
 *
 * @param upstream empty for an agent that reaches its model by other means, or has none
 * @param model the run's model, if it names one
 * @param hosts those that the proxy lets through
 * @param webTools whether the provider may reach the web for the agent
 */
public record Terms(
    Optional<Upstream> upstream,
    @Nullable String model,
    List<HostPattern> hosts,
    boolean webTools,
    Caps caps,
    Duration timeout,
    Optional<Witness> witness) {
  /**
   * For a case's trial.
   *
   * @param standIn answers in place of the run's upstream
   */
  public Terms observed(Witness by, Optional<StandIn> standIn) {
    return new Terms(
        standIn.<Upstream>map(Upstream.Played::new).or(() -> upstream),
        model,
        hosts,
        webTools,
        caps,
        timeout,
        Optional.of(by));
  }
}
