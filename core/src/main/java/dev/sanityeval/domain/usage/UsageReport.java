package dev.sanityeval.domain.usage;

import dev.sanityeval.support.io.Redactor;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A trial's calls to models, as its result holds them. docs/results.md describes each field.
 *
 * @param requests the agent's requests, without the gateway's retries
 */
public record UsageReport(
    long requests,
    long retries,
    double providerWaitSeconds,
    long requestsWithoutUsage,
    long webToolsRemoved,
    List<ModelUse> models) {
  /**
   * @param model as the provider named it in its responses
   * @param prices the date of the shipped prices, {@code configuration}, or null for no price
   */
  public record ModelUse(String model, long requests, Usage usage, @Nullable String prices) {
    public ModelUse plus(ModelUse other) {
      return new ModelUse(model, requests + other.requests, usage.plus(other.usage), prices);
    }
  }

  public Usage usage() {
    return models.stream().map(ModelUse::usage).reduce(Usage.NONE, Usage::plus);
  }

  public UsageReport redacted(Redactor redactor) {
    return new UsageReport(
        requests,
        retries,
        providerWaitSeconds,
        requestsWithoutUsage,
        webToolsRemoved,
        models.stream()
            .map(use ->
                new ModelUse(
                    redactor.redact(use.model()), use.requests(), use.usage(), use.prices()))
            .toList());
  }

  /** Adds the calls of another endpoint, such as a judge's. */
  public UsageReport plus(UsageReport other) {
    Map<String, ModelUse> both = new LinkedHashMap<>();
    Stream.concat(models.stream(), other.models.stream())
        .forEach(use -> both.merge(use.model(), use, ModelUse::plus));
    return new UsageReport(
        requests + other.requests,
        retries + other.retries,
        providerWaitSeconds + other.providerWaitSeconds,
        requestsWithoutUsage + other.requestsWithoutUsage,
        webToolsRemoved + other.webToolsRemoved,
        List.copyOf(both.values()));
  }
}
