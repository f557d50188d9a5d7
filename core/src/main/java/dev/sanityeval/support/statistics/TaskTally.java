package dev.sanityeval.support.statistics;

import org.apache.commons.statistics.distribution.HypergeometricDistribution;

/** How one agent did on one task, over its scored repeats. */
public record TaskTally(int passed, int scored) {
  public double rate() {
    return (double) passed / scored;
  }

  /** The chance that at least one of k tries passes. */
  double anyOf(int k) {
    return 1 - all(scored - passed, k);
  }

  /** The chance that each of k tries passes. */
  double allOf(int k) {
    return all(passed, k);
  }

  /** The chance that k repeats, drawn without replacement, all come from a subset of this size. */
  private double all(int subsetSize, int k) {
    return HypergeometricDistribution.of(scored, subsetSize, k).probability(k);
  }
}
