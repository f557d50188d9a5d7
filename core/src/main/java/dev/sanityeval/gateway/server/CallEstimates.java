package dev.sanityeval.gateway.server;

import dev.sanityeval.domain.usage.Tokens;
import dev.sanityeval.domain.usage.Usage;
import dev.sanityeval.domain.usage.UsageReport.ModelUse;
import dev.sanityeval.gateway.llm.ModelRequest;
import dev.sanityeval.gateway.llm.PriceList;
import dev.sanityeval.gateway.server.Budget.Spent;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Learns from one provider's answers in a run what the next call to each model may use. */
final class CallEstimates {
  private static final int MAX_MODELS = 1024;
  private static final int BYTES_PER_TOKEN = 4;

  private record History(long answers, Spent largest) {}

  // Both are keyed by the model that was asked for.
  private final Map<String, History> histories = new HashMap<>();
  private final Map<String, String> unpriced = new HashMap<>();

  /** Notes a response that has ended, whether or not it is complete. */
  synchronized void note(String asked, List<ModelUse> uses) {
    if (histories.size() >= MAX_MODELS && !histories.containsKey(asked)) {
      return;
    }
    Usage usage = uses.stream().map(ModelUse::usage).reduce(Usage.NONE, Usage::plus);
    History before = histories.getOrDefault(asked, new History(0, Spent.NOTHING));
    long answers = before.answers() + (usage.lowerBound() ? 0 : 1);
    histories.put(asked, new History(answers, before.largest().max(Spent.of(usage))));
    // A relay states its cost at the end, so only a complete answer shows that it states none.
    uses.stream()
        .filter(use -> use.usage().lacksPrice() && !usage.lowerBound())
        .forEach(use -> unpriced.put(asked, use.model()));
  }

  /** A model with no price that has answered a request for this one. */
  synchronized Optional<String> unpricedAnswerTo(String asked) {
    return Optional.ofNullable(unpriced.get(asked));
  }

  /**
   * Twice the largest call so far, or twice this request's own input if that is more. A few answers
   * say little about the longest one, so the request's output limit is added, divided by their
   * number.
   *
   * @return empty before the model's first complete answer
   */
  synchronized Optional<Spent> of(ModelRequest request, int bytes, PriceList prices) {
    History history = histories.get(request.model());
    if (history == null || history.answers() == 0) {
      return Optional.empty();
    }
    Optional<PriceList.Entry> price = prices.find(request.model());
    Spent input = priced(new Tokens(bytes / BYTES_PER_TOKEN, 0, 0, 0, 0), price);
    Spent output = priced(new Tokens(0, 0, 0, 0, request.outputLimit() / history.answers()), price);
    return Optional.of(history.largest().max(input).times(2).plus(output));
  }

  private static Spent priced(Tokens tokens, Optional<PriceList.Entry> price) {
    return new Spent(price.map(entry -> entry.cost(tokens)).orElse(0.0), tokens.total(), 0);
  }
}
