package dev.sanityeval.gateway.server;

import dev.sanityeval.gateway.llm.MockModel;
import dev.sanityeval.gateway.llm.ModelCallListener;
import dev.sanityeval.support.config.HostPattern;
import dev.sanityeval.support.config.SpendingCaps;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The settings and limits of one {@link TrialEndpoint}.
 *
 * @param upstream empty for an agent that reaches its model by other means, or has none
 * @param model the run's model, if it names one
 * @param hosts the hosts that the proxy allows
 * @param webTools whether the agent may use the provider's web search and fetch tools
 */
public record EndpointConfig(
    Optional<Upstream> upstream,
    @Nullable String model,
    List<HostPattern> hosts,
    boolean webTools,
    SpendingCaps caps,
    Duration timeout,
    Optional<ModelCallListener> callListener) {
  /**
   * Returns the configuration for a case's trial, whose model calls are reported to a listener.
   *
   * @param mockModel answers in place of the run's upstream
   */
  public EndpointConfig observed(ModelCallListener by, Optional<MockModel> mockModel) {
    Optional<Upstream> source = mockModel.<Upstream>map(Upstream.Mocked::new).or(() -> upstream);
    return new EndpointConfig(source, model, hosts, webTools, caps, timeout, Optional.of(by));
  }
}
