package dev.sanityeval.cli;

import dev.sanityeval.support.errors.Problems;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** {@code --min-score}. */
final class MinScoreFlag {
  @Option(
      names = "--min-score",
      paramLabel = "PERCENT",
      description = "Exit with 1 if an agent's pass rate is lower.")
  @Nullable Double percent;

  void check(Problems problems) {
    if (percent != null && !(percent >= 0 && percent <= 100)) {
      problems.add("--min-score", "must be from 0 to 100.");
    }
  }
}
