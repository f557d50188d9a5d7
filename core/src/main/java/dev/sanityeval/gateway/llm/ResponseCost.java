package dev.sanityeval.gateway.llm;

import dev.sanityeval.domain.usage.Tokens;
import dev.sanityeval.domain.usage.Usage;
import dev.sanityeval.domain.usage.UsageReport.ModelUse;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Prices a response: as its provider states, or else each step at the price of its own model. */
public final class ResponseCost {
  private ResponseCost() {}

  /**
   * What each model has used in the response so far.
   *
   * @param asked the model that the request names
   * @return the model that answered first, and then any other that took a step
   */
  public static List<ModelUse> of(ResponseState state, String asked, PriceList prices) {
    String answered = state.model().isEmpty() ? asked : state.model();
    boolean lowerBound = state.steps().isEmpty() || !state.isComplete();
    Optional<Double> stated = state.statedCost();
    Function<String, Optional<PriceList.Entry>> priceOf =
        model -> model.equals(answered) ? prices.findForAnswer(model, asked) : prices.find(model);
    Map<String, Usage> byModel = new LinkedHashMap<>();
    // A stated cost covers every step. It is counted under the model that answered.
    byModel.put(answered, Usage.of(Tokens.NONE, stated.orElse(null), lowerBound));
    for (ResponseState.Step step : state.steps()) {
      boolean isMain = step.model().isEmpty() || ModelNames.isSameModel(step.model(), answered);
      String model = isMain ? answered : step.model();
      Optional<Double> cost =
          stated.map(_ -> 0.0).or(() -> priceOf.apply(model).map(it -> it.cost(step.tokens())));
      byModel.merge(model, Usage.of(step.tokens(), cost.orElse(null), lowerBound), Usage::plus);
    }
    List<ModelUse> uses = new ArrayList<>();
    byModel.forEach((model, usage) -> {
      Optional<String> source =
          stated
              .map(_ -> ModelUse.STATED)
              .or(() -> priceOf.apply(model).map(PriceList.Entry::source));
      uses.add(new ModelUse(model, 1, usage, source.orElse(null)));
    });
    return uses;
  }
}
