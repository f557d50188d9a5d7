package dev.sanityeval.domain.trial;

import java.util.Locale;

/**
 * Where an agent's time went.
 *
 * @param seconds from its start to its end
 * @param providerSeconds while a call to a model was open
 * @param toolSeconds from an answer that called tools until their results went back
 */
public record Latency(double seconds, double providerSeconds, double toolSeconds) {
  public String describe() {
    return String.format(
        Locale.ROOT,
        "%.2f s (provider %.2f s, tools %.2f s)",
        seconds,
        providerSeconds,
        toolSeconds);
  }
}
