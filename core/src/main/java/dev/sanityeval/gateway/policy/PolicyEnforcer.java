package dev.sanityeval.gateway.policy;

import dev.sanityeval.domain.trace.NormalizedToolCall;
import dev.sanityeval.domain.trace.PolicyDecision;
import dev.sanityeval.support.config.HookSettings;
import dev.sanityeval.support.io.Json;
import dev.sanityeval.support.process.Ticker;
import dev.sanityeval.support.shell.UnanalyzableException;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * Allows or blocks one trial's tool calls: first by the rules, then the hooks, then the user. The
 * gateway uses it for CLI agents, and the native loop calls it directly. It is thread-safe.
 */
public final class PolicyEnforcer {
  private final Permissions permissions;
  private final String task;
  private final String agent;
  private final Approvals approvals;
  private final Ticker ticker;
  private volatile boolean dismissed;
  private int waiting;
  private long since;
  private Duration waited = Duration.ZERO;

  PolicyEnforcer(
      Permissions permissions, String task, String agent, Approvals approvals, Ticker ticker) {
    this.permissions = permissions;
    this.task = task;
    this.agent = agent;
    this.approvals = approvals;
    this.ticker = ticker;
  }

  public boolean isOpen() {
    return permissions.areOpen();
  }

  /** The role that the agent starts in; null for the top level. */
  public @Nullable String role() {
    return permissions.role();
  }

  /** The roles that a role may start. Each start is still checked as a call. */
  public List<String> startableBy(@Nullable String role) {
    return permissions.policy().startableBy(role);
  }

  /**
   * Checks a call before it runs. This may wait for a hook or the user.
   *
   * @param call an Agent call names the role that it starts as {@code role}
   */
  public PolicyDecision decide(@Nullable String role, NormalizedToolCall call, PathContext paths) {
    RuleMatch match = permissions.policy().rule(role, call, paths);
    if (match.outcome() == RuleMatch.Outcome.BLOCKED) {
      return PolicyDecision.blocked(match.reason());
    }
    return whileWaiting(() -> {
      PolicyDecision hooks = hooks(true, call, part -> event(HookSettings.PRE, role, part));
      return hooks.allowed() && match.outcome() == RuleMatch.Outcome.ASK
          ? approval(role, call, match)
          : hooks;
    });
  }

  /** Checks a call after it ran. If this blocks it, the model must not see the output. */
  public PolicyDecision review(
      @Nullable String role, NormalizedToolCall call, String output, boolean failed) {
    Function<NormalizedToolCall, ObjectNode> event =
        part -> event(HookSettings.POST, role, part).put("output", output).put("failed", failed);
    return whileWaiting(() -> hooks(false, call, event));
  }

  /**
   * The hooks see each call in a script separately, so that one call cannot hide behind another.
   */
  private PolicyDecision hooks(
      boolean before, NormalizedToolCall call, Function<NormalizedToolCall, ObjectNode> event) {
    Hooks hooks = permissions.hooks();
    if (hooks.isEmpty()) {
      return PolicyDecision.ALLOWED;
    }
    try {
      return CodexScriptParser.unfold(call).stream()
          .map(part -> hooks.run(before, part, event.apply(part)))
          .filter(decision -> !decision.allowed())
          .findFirst()
          .orElse(PolicyDecision.ALLOWED);
    } catch (UnanalyzableException e) {
      return PolicyDecision.blocked("the hooks must see each call, and " + e.getMessage());
    }
  }

  private PolicyDecision approval(@Nullable String role, NormalizedToolCall call, RuleMatch match) {
    String why = match.reason() + ", and ";
    Approvals.Request question =
        new Approvals.Request(agent + " on " + task, role, call, match.rules());
    return switch (approvals.ask(question, () -> dismissed)) {
      case ONCE -> new PolicyDecision(true, why + "the user approved it", null);
      case ALWAYS -> new PolicyDecision(true, why + "the user approved all such calls", null);
      case NO -> PolicyDecision.blocked(why + "the user said no");
      case SILENCE -> PolicyDecision.blocked(why + "the user gave no answer");
      case NO_TERMINAL ->
          PolicyDecision.blocked(why + "there is no terminal to ask for approval on");
    };
  }

  private ObjectNode event(String name, @Nullable String role, NormalizedToolCall call) {
    return Json.object()
        .put("format_version", Json.FORMAT_VERSION)
        .put("event", name)
        .put("task", task)
        .put("agent", agent)
        .put("role", role)
        .put("tool", call.tool())
        .put("agent_tool", call.agentTool())
        .set("input", call.input());
  }

  /** Marks the trial as over, so that the user gets no more approval prompts for it. */
  public void dismiss() {
    dismissed = true;
  }

  /** The time spent waiting for hooks and approvals, which does not count toward the timeout. */
  public synchronized Duration waited() {
    updateWait(0);
    return waited;
  }

  private PolicyDecision whileWaiting(Supplier<PolicyDecision> work) {
    updateWait(1);
    try {
      return work.get();
    } finally {
      updateWait(-1);
    }
  }

  private synchronized void updateWait(int change) {
    long now = ticker.nanos();
    waited = waiting > 0 ? waited.plusNanos(now - since) : waited;
    since = now;
    waiting += change;
  }
}
