package dev.sanityeval.agent.nativeloop;

import dev.sanityeval.agent.AgentSelection;
import dev.sanityeval.agent.ModelClient;
import dev.sanityeval.agent.ResolvedAgent;
import dev.sanityeval.domain.run.ResumeCondition;
import dev.sanityeval.gateway.llm.MockScript;
import dev.sanityeval.support.config.NativeSettings;
import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.config.ProviderSettings;
import dev.sanityeval.support.config.Settings;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Problems;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.Redactor;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Checks a choice of the native agent. */
public final class NativeAgentResolver {
  private NativeAgentResolver() {}

  /**
   * @param missing takes a key or an address that is missing
   * @throws InputException if the choice itself is at fault
   */
  public static ResolvedAgent check(
      AgentSelection typed,
      @Nullable MockScript mock,
      Settings settings,
      ProcessEnvironment environment,
      Problems missing) {
    NativeSettings own = settings.nativeAgent();
    List<String> aids =
        typed.capabilities().flags().stream()
            .filter(flag -> !flag.equals("--disable-mcp"))
            .toList();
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
    ModelClient.Name name =
        ModelClient.Name.of(
            model,
            provider,
            typed.reasoning() != null ? typed.reasoning() : own.reasoning(),
            own.maxOutputTokens(),
            mock != null,
            settings);
    Optional<ModelClient> reached = missing.attempt(() -> name.reach(mock, settings, environment));
    return new ResolvedAgent(
        new AgentSelection(
            NativeSettings.NAME,
            model,
            name.options().reasoning(),
            typed.provider(),
            typed.capabilities()),
        ResolvedAgent.ModelAccess.GATEWAY,
        name.provider(),
        Optional.of(name.options().model()).filter(_ -> mock == null),
        own.timeoutSeconds(),
        false,
        Map.of(
            ResumeCondition.AGENT_PROVIDER,
                name.provider().map(ProviderSettings::name).orElse("none"),
            ResumeCondition.PROVIDER_API, Wording.nameOf(name.options().api()),
            ResumeCondition.AGENT_TIMEOUT, String.valueOf(own.timeoutSeconds()),
            ResumeCondition.CONTEXT_WINDOW, Integer.toString(own.contextWindow()),
            ResumeCondition.MAX_OUTPUT_TOKENS, String.valueOf(own.maxOutputTokens())),
        reached.map(ModelClient::redactor).orElseGet(() -> new Redactor(List.of())),
        runtime ->
            new NativeAgent(
                new NativeAgent.Setup(reached.orElseThrow(), own.contextWindow()), runtime));
  }
}
