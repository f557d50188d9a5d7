package dev.sanityeval.agent;

import dev.sanityeval.config.AgentSettings;
import dev.sanityeval.config.Allowances;
import dev.sanityeval.config.Environment;
import dev.sanityeval.config.NativeSettings;
import dev.sanityeval.config.Settings;
import dev.sanityeval.model.Script;
import dev.sanityeval.problem.Notices;
import dev.sanityeval.problem.Problems;
import dev.sanityeval.problem.Wording;
import dev.sanityeval.trace.Redactor;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Checks the user's choice of agent against the configuration and the machine. */
public final class Contestants {
  private final Settings settings;
  private final Environment environment;
  private final Notices notices;

  public Contestants(Settings settings, Environment environment, Notices notices) {
    this.settings = settings;
    this.environment = environment;
    this.notices = notices;
  }

  /**
   * @param problems takes faults of the choice itself
   * @param lacks takes what this machine lacks to run it: a program, a key or a variable
   */
  public Optional<Contestant> choose(
      Choice typed, @Nullable Script mock, Problems problems, Problems lacks) {
    String name =
        settings.agents().containsKey(typed.agent())
            ? typed.agent()
            : typed.agent().strip().toLowerCase(Locale.ROOT);
    if (typed.allowances().useMcpTools() && typed.allowances().disableMcp()) {
      problems.add("--use-mcp-tools and --disable-mcp contradict each other. Leave one out.");
    }
    if (AgentSettings.OWN.contains(name)) {
      return Optional.of(own(name, typed, problems));
    }
    AgentSettings agent = settings.agents().get(name);
    if (agent == null && name.equals(NativeSettings.NAME)) {
      return problems.attempt(() -> NativeEntry.check(typed, mock, settings, environment, lacks));
    }
    if (agent == null) {
      problems.add("--agent", unknown(typed.agent()));
      return Optional.empty();
    }
    Allowances allowances = typed.allowances().and(agent.allowances());
    Choice choice =
        new Choice(
            name,
            typed.model() != null ? typed.model() : agent.model(),
            typed.reasoning() != null ? typed.reasoning() : agent.reasoning(),
            typed.provider(),
            mock == null ? allowances : allowances.withoutLogin());
    return problems
        .attempt(() -> Route.choose(agent, choice, settings.providers(), mock != null))
        .map(route ->
            new Entry(agent, choice, route, mock, lacks)
                .check(settings, environment, notices, problems));
  }

  private static Contestant own(String name, Choice typed, Problems problems) {
    if (typed.model() != null || typed.reasoning() != null || typed.provider() != null) {
      problems.add(
          "agent " + name + " uses no model. Leave out --model, --reasoning and --provider.");
    }
    Agent agent = name.equals("noop") ? Agent.NOOP : Agent.REFERENCE;
    return new Contestant(
        new Choice(name, null, null, null, typed.allowances()),
        Contestant.Reach.NONE,
        Optional.empty(),
        Optional.empty(),
        null,
        false,
        Map.of(),
        new Redactor(List.of()),
        _ -> agent);
  }

  private String unknown(String typed) {

    List<String> known = Roster.of(settings, environment).stream().map(Roster.Row::name).toList();
    return "unknown agent \"%s\". %s `sanity agents` lists them; your own go under [agents.NAME] in sanity.toml."
        .formatted(typed, Wording.suggest(typed, known));
  }
}
