package dev.sanityeval.agent;

import dev.sanityeval.config.Environment;
import dev.sanityeval.config.ProviderSettings;
import dev.sanityeval.config.Settings;
import dev.sanityeval.model.Script;
import dev.sanityeval.problem.InputException;
import dev.sanityeval.problem.Problems;
import dev.sanityeval.trace.Redactor;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Checks a choice of the native agent. */
final class NativeEntry {
  static final String NAME = "native";

  private NativeEntry() {}

  /**
   * @param lacks takes a key or an address that is missing
   * @throws InputException if the choice itself is at fault
   */
  static Contestant check(
      Choice choice,
      @Nullable Script mock,
      Settings settings,
      Environment environment,
      Problems lacks) {
    BareModel.Name name =
        BareModel.Name.of(
            choice.model(), choice.provider(), choice.reasoning(), null, mock != null, settings);
    Optional<BareModel> model = lacks.attempt(() -> name.reach(mock, settings, environment));
    return new Contestant(
        new Choice(
            NAME,
            choice.model(),
            name.options().reasoning(),
            choice.provider(),
            choice.allowances()),
        Contestant.Reach.GATEWAY,
        name.provider(),
        Optional.of(name.options().model()).filter(_ -> mock == null),
        null,
        false,
        Map.of("the agent's provider", name.provider().map(ProviderSettings::name).orElse("none")),
        model.map(BareModel::redactor).orElse(Redactor.NONE),
        venue -> new NativeAgent(new NativeAgent.Setup(model.orElseThrow(), 200_000), venue));
  }
}
