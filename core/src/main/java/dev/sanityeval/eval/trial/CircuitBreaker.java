package dev.sanityeval.eval.trial;

import static java.util.Objects.requireNonNull;

import dev.sanityeval.domain.trial.JournalEntry;
import dev.sanityeval.domain.trial.TrialResult;
import dev.sanityeval.eval.plan.Plan;
import dev.sanityeval.eval.store.RunRecord;
import dev.sanityeval.gateway.server.Budget;
import dev.sanityeval.support.config.SpendingCaps;
import dev.sanityeval.support.errors.FailureKind;
import dev.sanityeval.support.errors.Wording;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Stops an agent from starting more trials when they would fail like the last ones. The other
 * agents of a plan go on, until the plan's own cap stops all.
 */
public final class CircuitBreaker {
  private static final int MAX_IN_A_ROW = 3;

  /**
   * Why a run stopped early.
   *
   * @param resumeFlags what to add to {@code --resume}, so that it gets further
   */
  public record Reason(String message, List<String> resumeFlags) {}

  private final Budget budget;
  private final SpendingCaps caps;
  private boolean anyScored;
  private int failuresInARow;
  private @Nullable String reason;

  public CircuitBreaker(SpendingCaps caps, Budget budget, boolean anyScored) {
    this.caps = caps;
    this.budget = budget;
    this.anyScored = anyScored;
  }

  /**
   * @param earlier the plan's runs so far, whose spending counts toward the caps
   */
  public static List<CircuitBreaker> forEachAgent(SpendingCaps caps, List<RunRecord> earlier) {
    Budget budget = new Budget(caps);
    results(earlier).map(result -> Budget.Spent.of(result.ledger())).forEach(budget::spend);
    return RunRecord.byAgent(earlier).stream()
        .map(runs -> new CircuitBreaker(caps, budget, results(runs).anyMatch(TrialResult::scored)))
        .toList();
  }

  private static Stream<TrialResult> results(List<RunRecord> runs) {
    return runs.stream().flatMap(run -> run.entries().stream()).map(JournalEntry::result);
  }

  public Budget budget() {
    return budget;
  }

  /** Whether no trial has shown yet that the agent is set up well enough to be scored. */
  public synchronized boolean isUnproven() {
    return !anyScored;
  }

  public synchronized void note(Plan.Trial trial, TrialResult result) {
    // A case's script may inject any provider error, which says nothing of the next case.
    if (result.skipped()
        || (trial.isMockedCase() && result.ledger() != null && result.ledger().requests() > 0)) {
      anyScored |= result.scored();
      return;
    }
    TrialResult.Failure failure = result.failure();
    anyScored |= result.scored();
    if (failure == null || result.scored()) {
      failuresInARow = 0;
      return;
    }
    String advice =
        switch (failure.kind()) {
          case BAD_KEY -> "The provider does not accept the key or the login. Correct it.";
          case NO_QUOTA -> "The provider's quota or credit is used up. Renew it, or wait.";
          case BAD_MODEL ->
              "The provider has no such model. Check the model's name and the provider's base_url.";
          case HOST_REFUSED -> "The agent was refused a host, and did nothing.";
          case CALL_REFUSED ->
              "The agent is not set up for its provider's protocol, or for the gateway.";
          case UNCOUNTABLE -> "The caps cannot hold.";
          default -> null;
        };
    // A task that cannot be prepared costs nothing, and says nothing of the others.
    boolean counts =
        failure.kind() == FailureKind.MODEL_NOT_REACHED
            || failure.owner() == FailureKind.Owner.PROVIDER
            || failure.kind() == FailureKind.AGENT_NOT_STARTED;
    if (advice == null && counts && ++failuresInARow >= MAX_IN_A_ROW) {
      advice =
          MAX_IN_A_ROW
              + " trials in a row "
              + (failure.kind() == FailureKind.PROVIDER_REFUSED
                  ? "had their first request refused. Check the account and the agent's settings."
                  : "ended unscored.");
    }
    if (advice != null && reason == null) {
      reason = advice + "\n  " + trial.title() + ": " + result.error();
    }
  }

  public synchronized Optional<Reason> reason() {
    return Optional.ofNullable(reason)
        .map(message -> new Reason(message, List.of()))
        .or(() -> budget.reached().map(this::raise));
  }

  private Reason raise(Budget.Reached cap) {
    String doubled =
        switch (cap.kind()) {
          case COST ->
              BigDecimal.valueOf(2 * Math.max(requireNonNull(caps.costUsd()), budget.cost()))
                  .round(new MathContext(2, RoundingMode.UP))
                  .stripTrailingZeros()
                  .toPlainString();
          case TOKENS -> Long.toString(2 * budget.tokens());
          case REQUESTS -> Long.toString(2 * requireNonNull(caps.requests()));
        };
    return new Reason(
        "The run reached its cap of "
            + cap.amount()
            + ". The cap counts all that it has spent, so the command below raises it.",
        List.of("--max-" + Wording.nameOf(cap.kind()), doubled));
  }
}
