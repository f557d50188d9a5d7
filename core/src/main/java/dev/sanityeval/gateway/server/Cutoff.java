package dev.sanityeval.gateway.server;

/** Why the gateway stopped accepting a trial's requests. */
public sealed interface Cutoff {
  record TrialCap(Budget.Reached cap) implements Cutoff {}

  record RunCap(Budget.Reached cap) implements Cutoff {}

  /** A cost cap cannot be enforced for a model that has no price. */
  record Unpriced(String model) implements Cutoff {}

  /** A cost or token cap cannot be enforced if responses do not report their usage. */
  record NoUsage() implements Cutoff {}

  default String describe() {
    return switch (this) {
      case TrialCap(Budget.Reached cap) -> "the trial reached its cap of " + cap.amount();
      case RunCap(Budget.Reached cap) -> "the run reached its cap of " + cap.amount();
      case NoUsage _ ->
          "the provider does not say what its answers use, so only a cap on requests can hold";
      case Unpriced(String model) ->
          "model \"%1$s\" has no price, so a cap on cost cannot hold; add input and output under [prices.\"%1$s\"] in sanity.toml"
              .formatted(model);
    };
  }
}
