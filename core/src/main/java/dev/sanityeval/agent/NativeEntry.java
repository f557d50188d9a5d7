package dev.sanityeval.agent;

import dev.sanityeval.config.Environment;
import dev.sanityeval.config.NativeSettings;
import dev.sanityeval.config.ProviderSettings;
import dev.sanityeval.config.Settings;
import dev.sanityeval.model.Script;
import dev.sanityeval.problem.InputException;
import dev.sanityeval.problem.Problems;
import dev.sanityeval.problem.Wording;
import dev.sanityeval.trace.Redactor;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Checks a choice of the native agent. */
final class NativeEntry {
  private NativeEntry() {}

  /**
   * @param lacks takes a key or an address that is missing
   * @throws InputException if the choice itself is at fault
   */
  static Contestant check(
      Choice typed,
      @Nullable Script mock,
      Settings settings,
      Environment environment,
      Problems lacks) {
    NativeSettings own = settings.nativeAgent();
    List<String> aids =
        typed.allowances().flags().stream().filter(flag -> !flag.equals("--disable-mcp")).toList();
    if (!aids.isEmpty()) {
      throw new InputException(
          "agent native is a bare model, with no network, login, MCP server or skill. Leave out %s."
              .formatted(String.join(", ", aids)));
    }
    String model = typed.model() != null ? typed.model() : own.model();
    String provider = typed.provider() != null ? typed.provider() : own.provider();
    if (typed.provider() == null
        && typed.model() != null
        && settings.providers().keySet().stream()
            .anyMatch(name -> String.valueOf(model).startsWith(name + "/"))) {
      // A flag that names a provider wins over the configuration's.
      provider = null;
    }
    BareModel.Name name =
        BareModel.Name.of(
            model,
            provider,
            typed.reasoning() != null ? typed.reasoning() : own.reasoning(),
            own.maxOutputTokens(),
            mock != null,
            settings);
    Optional<BareModel> reached = lacks.attempt(() -> name.reach(mock, settings, environment));
    return new Contestant(
        new Choice(
            NativeSettings.NAME,
            model,
            name.options().reasoning(),
            typed.provider(),
            typed.allowances()),
        Contestant.Reach.GATEWAY,
        name.provider(),
        Optional.of(name.options().model()).filter(_ -> mock == null),
        own.timeoutSeconds(),
        false,
        Map.of(
            "the agent's provider", name.provider().map(ProviderSettings::name).orElse("none"),
            "the provider's api", Wording.nameOf(name.options().api()),
            "the agent's default_timeout", String.valueOf(own.timeoutSeconds()),
            "the agent's context_window", Integer.toString(own.contextWindow()),
            "the agent's max_output_tokens", String.valueOf(own.maxOutputTokens())),
        reached.map(BareModel::redactor).orElseGet(() -> new Redactor(List.of())),
        venue ->
            new NativeAgent(
                new NativeAgent.Setup(reached.orElseThrow(), own.contextWindow()), venue));
  }
}
