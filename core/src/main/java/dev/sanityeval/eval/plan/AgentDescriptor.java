package dev.sanityeval.eval.plan;

import dev.sanityeval.agent.AgentSelection;
import dev.sanityeval.agent.ResolvedAgent;
import dev.sanityeval.agent.catalog.AgentResolver;
import dev.sanityeval.domain.run.PolicyOptions;
import dev.sanityeval.domain.run.PolicySnapshot;
import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.eval.TrialExecutor;
import dev.sanityeval.gateway.llm.MockScript;
import dev.sanityeval.support.config.Settings;
import dev.sanityeval.support.errors.Problems;
import dev.sanityeval.support.io.Redactor;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An agent as one machine's configuration defines it: enough for another to plan with, and no
 * secret.
 *
 * @param conditions of the agent and of the sandbox
 * @param policySnapshot with no policy, which is the plan's
 */
public record AgentDescriptor(
    AgentSelection selection,
    TrialExecutor.@Nullable Quota quota,
    @Nullable Integer timeoutSeconds,
    Map<String, String> conditions,
    PolicySnapshot policySnapshot) {

  /**
   * @throws InputException if this machine cannot run the agent
   */
  public static AgentDescriptor of(CommandContext context, AgentSelection selection, boolean mock) {
    Problems problems = new Problems();
    Settings settings = context.settings();
    Optional<ResolvedAgent> chosen =
        new AgentResolver(settings, context.environment(), context.notices())
            .choose(selection, mock ? MockScript.SILENT : null, problems, problems);
    RunPolicy rules =
        RunPolicy.read(
            new RunRequest(RunOptions.with(null, PolicyOptions.NONE), 1, ""),
            settings,
            context,
            problems);
    problems.throwIfAny();
    ResolvedAgent resolvedAgent = chosen.orElseThrow();
    Map<String, String> conditions = RunPlanner.conditionsOf(settings);
    conditions.putAll(resolvedAgent.conditions());
    return new AgentDescriptor(
        resolvedAgent.selection(),
        TrialExecutor.Quota.of(resolvedAgent).orElse(null),
        resolvedAgent.timeoutSeconds(),
        conditions,
        rules.policySnapshot());
  }

  /** For planning only. The checks that need more are made where the agent is defined. */
  public ResolvedAgent forPlanning() {
    return new ResolvedAgent(
        selection,
        ResolvedAgent.ModelAccess.NONE,
        Optional.empty(),
        Optional.empty(),
        timeoutSeconds,
        false,
        conditions,
        Redactor.NONE,
        _ -> {
          throw new IllegalStateException(selection.agent() + " is defined on another machine");
        });
  }
}
