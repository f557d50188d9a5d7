package dev.sanityeval.run;

import dev.sanityeval.agent.Choice;
import dev.sanityeval.agent.Contestant;
import dev.sanityeval.agent.Contestants;
import dev.sanityeval.config.Settings;
import dev.sanityeval.model.Script;
import dev.sanityeval.policy.Governance;
import dev.sanityeval.policy.PolicyChoice;
import dev.sanityeval.problem.Problems;
import dev.sanityeval.trace.Redactor;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An agent as one machine's configuration defines it: enough for another to plan with, and no
 * secret.
 *
 * @param conditions of the agent and of the sandbox
 * @param governance with no policy, which is the plan's
 */
public record Profile(
    Choice choice,
    Crew.@Nullable Quota quota,
    @Nullable Integer timeoutSeconds,
    Map<String, String> conditions,
    Governance governance) {

  /**
   * @throws InputException if this machine cannot run the agent
   */
  public static Profile of(Context context, Choice choice, boolean mock) {
    Problems problems = new Problems();
    Settings settings = context.settings();
    Optional<Contestant> chosen =
        new Contestants(settings, context.environment(), context.notices())
            .choose(choice, mock ? Script.SILENT : null, problems, problems);
    Ruleset rules =
        Ruleset.read(
            new Order(EvalOptions.with(null, PolicyChoice.NONE), 1, ""),
            settings,
            context,
            problems);
    problems.throwIfAny();
    Contestant contestant = chosen.orElseThrow();
    Map<String, String> conditions = RunPlanner.conditionsOf(settings);
    conditions.putAll(contestant.conditions());
    return new Profile(
        contestant.choice(),
        Crew.Quota.of(contestant).orElse(null),
        contestant.timeoutSeconds(),
        conditions,
        rules.governance());
  }

  /** For planning only. The checks that need more are made where the agent is defined. */
  public Contestant standIn() {
    return new Contestant(
        choice,
        Contestant.Reach.NONE,
        Optional.empty(),
        Optional.empty(),
        timeoutSeconds,
        false,
        conditions,
        Redactor.NONE,
        _ -> {
          throw new IllegalStateException(choice.agent() + " is defined on another machine");
        });
  }
}
