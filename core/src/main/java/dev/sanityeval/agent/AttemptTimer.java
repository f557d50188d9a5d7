package dev.sanityeval.agent;

import dev.sanityeval.gateway.server.ProviderWaitTimer;
import dev.sanityeval.support.process.Ticker;
import java.time.Duration;

/** Times a session's attempts. Waiting for the provider or for a policy decision does not count. */
public final class AttemptTimer {
  private final AgentRequest request;
  private final ProviderWaitTimer providerWait;
  private long started;
  private Duration policyWaitBefore = Duration.ZERO;

  public AttemptTimer(AgentRequest request, ProviderWaitTimer providerWait) {
    this.request = request;
    this.providerWait = providerWait;
  }

  /** Starts an attempt. */
  public void restart() {
    providerWait.restart();
    policyWaitBefore = request.enforcer().waited();
    started = Ticker.SYSTEM.nanos();
  }

  public Duration elapsed() {
    return Ticker.SYSTEM.since(started);
  }

  /** How much of this attempt's time does not count toward its timeout. */
  public Duration credit() {
    Duration policyWait = request.enforcer().waited().minus(policyWaitBefore);
    return providerWait.credit(request.timeout()).plus(policyWait);
  }

  public Duration left() {
    return request.timeout().plus(credit()).minus(elapsed());
  }
}
