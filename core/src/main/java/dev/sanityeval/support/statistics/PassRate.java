package dev.sanityeval.support.statistics;

import java.util.List;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import org.apache.commons.statistics.distribution.NormalDistribution;
import org.apache.commons.statistics.distribution.TDistribution;
import org.apache.commons.statistics.interval.BinomialConfidenceInterval;
import org.apache.commons.statistics.interval.Interval;

/** A pass rate in percent, with its 95% interval as {@code [low, high]}. */
public record PassRate(double percent, List<Double> interval) {
  static final double ALPHA = 0.05;

  /** For independent trials, with Wilson's interval. Empty if no trial was scored. */
  public static Optional<PassRate> of(int passed, int scored) {
    if (scored == 0) {
      return Optional.empty();
    }
    Interval wilson = BinomialConfidenceInterval.WILSON_SCORE.fromErrorRate(scored, passed, ALPHA);
    return Optional.of(
        new PassRate(
            100.0 * passed / scored, percents(wilson.getLowerBound(), wilson.getUpperBound())));
  }

  /** The share of all scored trials that passed. */
  public static Optional<PassRate> of(List<TaskTally> tasks) {
    return clustered(tasks, TaskTally::rate, TaskTally::scored, 1);
  }

  /** pass@k. Each task must have that many scored repeats. */
  public static Optional<PassRate> ofAny(List<TaskTally> tasks, int k) {
    return clustered(tasks, task -> task.anyOf(k), _ -> 1, k);
  }

  /** pass^k, likewise. */
  public static Optional<PassRate> ofAll(List<TaskTally> tasks, int k) {
    return clustered(tasks, task -> task.allOf(k), _ -> 1, k);
  }

  /**
   * Wilson's interval for as many independent trials as would vary this much (Korn and Graubard's
   * effective sample size). That is never fewer than the tasks, nor more than the sets of k trials.
   */
  private static Optional<PassRate> clustered(
      List<TaskTally> tasks,
      ToDoubleFunction<TaskTally> value,
      ToDoubleFunction<TaskTally> weight,
      int k) {
    int count = tasks.size();
    if (tasks.stream().allMatch(task -> task.scored() == k)) {
      return of((int) Math.round(tasks.stream().mapToDouble(value).sum()), count);
    }
    double total = tasks.stream().mapToDouble(weight).sum();
    ToDoubleFunction<TaskTally> weighted = t -> weight.applyAsDouble(t) * value.applyAsDouble(t);
    double mean = tasks.stream().mapToDouble(weighted).sum() / total;
    double z = NormalDistribution.of(0, 1).inverseSurvivalProbability(ALPHA / 2);
    double size = count;
    if (count > 1 && mean > 1e-9 && mean < 1 - 1e-9) {
      ToDoubleFunction<TaskTally> deviation =
          t -> weight.applyAsDouble(t) * (value.applyAsDouble(t) - mean) / total;
      double squares = tasks.stream().mapToDouble(deviation).map(d -> Math.pow(d, 2)).sum();
      // One pseudo-task that always fails and one that always passes, each at a third of the
      // weight, stand for the outliers that a small sample may have missed.
      double unseen = (mean * mean + (1 - mean) * (1 - mean)) / (3.0 * count * count);
      double variance = (squares + unseen) * count / (count - 1);
      double sets = tasks.stream().mapToDouble(TaskTally::scored).sum() / k;
      double effective = Math.min(mean * (1 - mean) / variance, sets);
      size = Math.max(count, effective * Math.pow(z / studentsT(count - 1), 2));
    }
    // The library's Wilson interval accepts only whole counts.
    double middle = (mean + z * z / (2 * size)) / (1 + z * z / size);
    double error = Math.sqrt(Math.max(0, mean * (1 - mean)) / size + z * z / (4 * size * size));
    double half = z * error / (1 + z * z / size);
    return Optional.of(
        new PassRate(
            round(100 * mean), percents(Math.max(0, middle - half), Math.min(1, middle + half))));
  }

  static double studentsT(int degreesOfFreedom) {
    return TDistribution.of(degreesOfFreedom).inverseSurvivalProbability(ALPHA / 2);
  }

  static List<Double> percents(double low, double high) {
    return List.of(round(100 * low), round(100 * high));
  }

  /** Keeps 1.4 + 1.4 + 1.4 from reading 4.199999999999999. */
  public static double round(double value) {
    return Math.round(value * 1e9) / 1e9;
  }
}
