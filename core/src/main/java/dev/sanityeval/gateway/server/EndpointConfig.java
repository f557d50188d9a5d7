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
 * What one trial may do at its door.
 *
 * @param upstream empty for an agent that reaches its model by other means, or has none
 * @param model the run's model, if it names one
 * @param hosts those that the proxy lets through
 * @param webTools whether the provider may reach the web for the agent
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
   * For a case's trial.
   *
   * @param mockModel answers in place of the run's upstream
   */
  public EndpointConfig observed(ModelCallListener by, Optional<MockModel> mockModel) {
    return new EndpointConfig(
        mockModel.<Upstream>map(Upstream.Mocked::new).or(() -> upstream),
        model,
        hosts,
        webTools,
        caps,
        timeout,
        Optional.of(by));
  }
}
