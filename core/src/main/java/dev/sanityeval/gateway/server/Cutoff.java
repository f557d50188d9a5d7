package dev.sanityeval.gateway.server;

/** Why the gateway stopped accepting a trial's requests. */
public sealed interface Cutoff {
  record TrialCap(Budget.Reached cap) implements Cutoff {}

  record RunCap(Budget.Reached cap) implements Cutoff {}

  /**
   * A cost cap cannot be enforced for a model that has no price.
   *
   * @param requested whether the agent asked for it, and it was not the provider's choice
   */
  record Unpriced(String model, boolean requested) implements Cutoff {
    public Unpriced(String model) {
      this(model, true);
    }
  }

  /** A cost or token cap cannot be enforced if responses do not report their usage. */
  record NoUsage() implements Cutoff {}

  /** The same, where the provider does report the usage of a plain request. */
  record UsageAvoided() implements Cutoff {}

  default String describe() {
    return switch (this) {
      case TrialCap(Budget.Reached cap) -> "the trial reached its cap of " + cap.amount();
      case RunCap(Budget.Reached cap) -> "the run reached its cap of " + cap.amount();
      case NoUsage _ ->
          "the provider does not say what its answers use, so only a cap on requests can hold";
      case UsageAvoided _ ->
          "the agent's requests got answers without usage, which a cap cannot count, while a plain request got its usage";
      case Unpriced(String model, _) ->
          "model \"%1$s\" has no price, so a cap on cost cannot hold; add input and output under [prices.\"%1$s\"] in sanity.toml"
              .formatted(model);
    };
  }
}
