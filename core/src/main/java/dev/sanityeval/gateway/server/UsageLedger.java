package dev.sanityeval.gateway.server;

import dev.sanityeval.domain.usage.Tokens;
import dev.sanityeval.domain.usage.Usage;
import dev.sanityeval.domain.usage.UsageReport;
import dev.sanityeval.gateway.llm.PriceList;
import dev.sanityeval.gateway.llm.ResponseState;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Counts the requests, tokens and cost of one trial as they are spent, and enforces the caps. */
final class UsageLedger {
  private static final int MAX_MODELS = 32;
  private static final int MAX_RESPONSES_WITHOUT_USAGE = 3;

  private final PriceList prices;
  private final Budget trial;
  private final Budget run;
  private final Map<String, UsageReport.ModelUse> models = new LinkedHashMap<>();
  private long retries;
  private long withoutUsage;
  private long finishedWithoutUsage;
  private long webToolsRemoved;

  UsageLedger(PriceList prices, Budget trial, Budget run) {
    this.prices = prices;
    this.trial = trial;
    this.run = run;
  }

  boolean needsUsage() {
    return trial.needsUsage() || run.needsUsage();
  }

  /**
   * Counts a request, or returns why it is refused.
   *
   * @param paid false for a script, whose models need no price
   */
  synchronized Optional<Cutoff> admit(String model, boolean paid) {
    if (paid && (trial.capsCost() || run.capsCost()) && prices.find(model).isEmpty()) {
      return Optional.of(new Cutoff.Unpriced(model));
    }
    if (needsUsage() && finishedWithoutUsage >= MAX_RESPONSES_WITHOUT_USAGE) {
      return Optional.of(new Cutoff.NoUsage());
    }
    Optional<Cutoff> ownCap = trial.reached().map(Cutoff.TrialCap::new);
    Optional<Cutoff> cutoff = ownCap.or(() -> run.admit().map(Cutoff.RunCap::new));
    if (cutoff.isEmpty()) {
      trial.spend(Budget.Spent.ONE_REQUEST);
    }
    return cutoff;
  }

  synchronized void retried() {
    retries++;
  }

  synchronized void removedWebTools() {
    webToolsRemoved++;
  }

  synchronized UsageReport usageReport(Duration waited) {
    long requests = trial.spent().requests();
    double seconds = waited.toMillis() / 1000.0;
    List<UsageReport.ModelUse> uses = List.copyOf(models.values());
    return new UsageReport(requests, retries, seconds, withoutUsage, webToolsRemoved, uses);
  }

  /** The tokens and cost of one response. */
  final class Charge {
    private final String requestedModel;
    private Tokens charged = Tokens.NONE;
    private double cost;

    Charge(String requestedModel) {
      this.requestedModel = requestedModel;
    }

    /**
     * Call this before the agent sees the data, so that its next request is checked against the
     * true total.
     */
    void update(ResponseState state) {
      Tokens now = state.tokens().orElse(charged);
      if (!now.equals(charged)) {
        double total = price(state).map(entry -> entry.cost(now)).orElse(0.0);
        Budget.Spent more = new Budget.Spent(total - cost, now.total() - charged.total(), 0);
        trial.spend(more);
        run.spend(more);
        charged = now;
        cost = total;
      }
    }

    void finish(ResponseState state) {
      update(state);
      Optional<PriceList.Entry> price = price(state);
      boolean hasUsage = state.tokens().isPresent();
      synchronized (UsageLedger.this) {
        String name = state.model().isEmpty() ? requestedModel : state.model();
        String model =
            models.size() < MAX_MODELS || models.containsKey(name) ? name : "other models";
        withoutUsage += hasUsage ? 0 : 1;
        finishedWithoutUsage += !hasUsage && state.isComplete() ? 1 : 0;
        // A response without usage adds no tokens, and is counted separately.
        Usage usage = Usage.of(charged, price.isPresent() && hasUsage ? cost : null);
        String source = price.map(PriceList.Entry::source).orElse(null);
        var use = new UsageReport.ModelUse(model, 1, usage, source);
        models.merge(model, use, UsageReport.ModelUse::plus);
      }
    }

    private Optional<PriceList.Entry> price(ResponseState state) {
      return prices.find(state.model(), requestedModel);
    }
  }
}
