package dev.sanityeval.gateway.policy;

import dev.sanityeval.support.process.Ticker;
import org.jspecify.annotations.Nullable;

/**
 * The policy, role and hooks that apply to a run's agent.
 *
 * @param role the role that it starts in; null for the policy's top level
 */
public record Permissions(Policy policy, @Nullable String role, Hooks hooks) {

  /** Adds more rules, such as a case's. */
  public Permissions tightenedBy(PolicyRules more) {
    return new Permissions(policy.tightenedBy(more), role, hooks);
  }

  /** Whether every call is allowed, so that no response needs buffering. */
  public boolean areOpen() {
    return policy.isEmpty() && hooks.isEmpty();
  }

  public boolean needsApproval() {
    return policy.asks();
  }

  public PolicyEnforcer enforcer(String task, String agent, Approvals approvals) {
    return new PolicyEnforcer(this, task, agent, approvals, Ticker.SYSTEM);
  }
}
