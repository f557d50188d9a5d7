package dev.sanityeval.gateway.policy;

import org.jspecify.annotations.Nullable;

/**
 * What a run's agent is held to.
 *
 * @param role the one that it starts in; null for the policy's top level
 */
public record Permissions(Policy policy, @Nullable String role, Hooks hooks) {

  /** With more rules, as a case may bring. */
  public Permissions tightenedBy(PolicyRules more) {
    return new Permissions(policy.tightenedBy(more), role, hooks);
  }

  /** Whether every call is allowed, so that none need be held back. */
  public boolean areOpen() {
    return policy.isEmpty() && hooks.isEmpty();
  }

  public boolean needAPerson() {
    return policy.asks();
  }

  public PolicyEnforcer enforcer(String task, String agent, Approvals approvals) {
    return new PolicyEnforcer(this, task, agent, approvals);
  }
}
