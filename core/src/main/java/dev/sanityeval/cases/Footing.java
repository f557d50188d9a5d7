package dev.sanityeval.cases;

/**
 * The terms of a run on which limits depend.
 *
 * @param latencyScale what the limits on time in all and on the provider's time are multiplied by
 */
public record Footing(Mode mode, double latencyScale) {}
