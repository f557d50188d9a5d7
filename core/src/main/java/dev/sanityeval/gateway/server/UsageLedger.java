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

/** Counts what one trial's calls use, as they use it, and holds them to the caps. */
final class UsageLedger {
  private static final int MAX_MODELS = 32;
  private static final int MAX_UNCOUNTED = 3;

  private final PriceList prices;
  private final Budget trial;
  private final Budget run;
  private final Map<String, UsageReport.ModelUse> models = new LinkedHashMap<>();
  private long requests;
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
   * Counts a request, or says why it may not be made.
   *
   * @param paid false for a script, whose models need no price
   */
  synchronized Optional<Cutoff> admit(String model, boolean paid) {
    if (paid && (trial.capsCost() || run.capsCost()) && prices.find(model).isEmpty()) {
      return Optional.of(new Cutoff.Unpriced(model));
    }
    if (needsUsage() && finishedWithoutUsage >= MAX_UNCOUNTED) {
      return Optional.of(new Cutoff.NoUsage());
    }
    Optional<Cutoff> cutoff =
        trial
            .reached()
            .<Cutoff>map(Cutoff.TrialCap::new)
            .or(() -> run.admit().map(Cutoff.RunCap::new));
    if (cutoff.isEmpty()) {
      trial.spend(0, 0, 1);
      requests++;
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
    return new UsageReport(
        requests,
        retries,
        waited.toMillis() / 1000.0,
        withoutUsage,
        webToolsRemoved,
        List.copyOf(models.values()));
  }

  /** The bill of one answer. */
  final class Bill {
    private final String asked;
    private Tokens charged = Tokens.NONE;
    private double cost;

    Bill(String asked) {
      this.asked = asked;
    }

    /** Called before the agent sees what was read, so that its next request meets a true total. */
    void update(ResponseState state) {
      Tokens now = state.tokens().orElse(charged);
      if (!now.equals(charged)) {
        double total = price(state).map(entry -> entry.cost(now)).orElse(0.0);
        trial.spend(total - cost, now.total() - charged.total(), 0);
        run.spend(total - cost, now.total() - charged.total(), 0);
        charged = now;
        cost = total;
      }
    }

    void settle(ResponseState state) {
      update(state);
      Optional<PriceList.Entry> price = price(state);
      boolean stated = state.tokens().isPresent();
      synchronized (UsageLedger.this) {
        String name = state.model().isEmpty() ? asked : state.model();
        String model =
            models.size() < MAX_MODELS || models.containsKey(name) ? name : "other models";
        withoutUsage += stated ? 0 : 1;
        finishedWithoutUsage += !stated && state.isComplete() ? 1 : 0;
        // An answer with no usage adds nothing, and is counted apart.
        Usage usage = Usage.of(charged, price.isPresent() && stated ? cost : null);
        models.merge(
            model,
            new UsageReport.ModelUse(
                model, 1, usage, price.map(PriceList.Entry::source).orElse(null)),
            UsageReport.ModelUse::plus);
      }
    }

    private Optional<PriceList.Entry> price(ResponseState state) {
      return prices.find(state.model(), asked);
    }
  }
}
