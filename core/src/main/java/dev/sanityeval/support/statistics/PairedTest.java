package dev.sanityeval.support.statistics;

import java.util.Comparator;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.statistics.distribution.NormalDistribution;
import org.apache.commons.statistics.inference.BinomialTest;

/**
 * A paired comparison of two agents on the same tasks.
 *
 * @param difference the mean over the tasks of b's pass rate minus a's, in percentage points
 * @param interval its 95% interval
 * @param pValue two-sided, for this pair alone
 */
public record PairedTest(double difference, List<Double> interval, double pValue) {
  /** Differences are counted in these steps, which is exact for up to six repeats. */
  private static final int STEPS = 60;

  private static final int MAX_FOR_EXACT = 200;

  /**
   * @param a at least one task, in the same order as {@code b}
   */
  public static PairedTest of(List<TaskTally> a, List<TaskTally> b) {
    double[] differences =
        IntStream.range(0, a.size()).mapToDouble(i -> b.get(i).rate() - a.get(i).rate()).toArray();
    double mean = DoubleStream.of(differences).average().orElseThrow();
    double repeats =
        Stream.concat(a.stream(), b.stream()).mapToInt(TaskTally::scored).average().orElseThrow();
    return new PairedTest(
        PassRate.round(100 * mean), interval(differences, mean, repeats), signFlip(differences));
  }

  /**
   * Student's interval with one pseudo-task won by each side, after Bonett and Price. Without them,
   * a few tasks that happen to agree would give an interval of no width.
   */
  private static List<Double> interval(double[] differences, double mean, double repeats) {
    double win = 1 / Math.sqrt(repeats);
    double[] all =
        DoubleStream.concat(DoubleStream.of(differences), DoubleStream.of(win, -win)).toArray();
    double middle = DoubleStream.of(all).average().orElseThrow();
    double error =
        Math.sqrt(DoubleStream.of(all).map(value -> Math.pow(value - middle, 2)).sum())
            / all.length;
    double half = PassRate.studentsT(all.length - 1) * error;
    return PassRate.percents(
        Math.clamp(middle - half, -1, mean), Math.clamp(middle + half, mean, 1));
  }

  /** Sign-flip permutation test: for equal agents, either sign of a difference is as likely. */
  private static double signFlip(double[] differences) {
    int[] steps =
        DoubleStream.of(differences)
            .mapToInt(value -> (int) Math.rint(value * STEPS))
            .filter(step -> step != 0)
            .toArray();
    int[] sizes = IntStream.of(steps).map(Math::abs).toArray();
    int observed = Math.abs(IntStream.of(steps).sum());
    if (observed == 0) {
      return 1;
    }
    if (IntStream.of(sizes).distinct().count() == 1) {
      // As always without repeats. This is McNemar's exact test.
      return BinomialTest.withDefaults()
          .test(steps.length, (int) IntStream.of(steps).filter(step -> step > 0).count(), 0.5)
          .getPValue();
    }
    if (steps.length > MAX_FOR_EXACT) {
      double spread =
          Math.sqrt(IntStream.of(sizes).mapToDouble(size -> (double) size * size).sum());
      int gap = observed - IntStream.of(sizes).min().orElseThrow();
      return Math.min(1, 2 * NormalDistribution.of(0, spread).survivalProbability(gap));
    }
    int total = IntStream.of(sizes).sum();
    // The chance of each sum of the sizes that fall to one side.
    double[] chances = new double[total + 1];
    chances[0] = 1;
    for (int size : sizes) {
      for (int sum = total; sum >= 0; sum--) {
        chances[sum] = (chances[sum] + (sum >= size ? chances[sum - size] : 0)) / 2;
      }
    }
    IntStream extreme =
        IntStream.rangeClosed(0, total).filter(sum -> Math.abs(2 * sum - total) >= observed);
    return Math.min(1, extreme.mapToDouble(sum -> chances[sum]).sum());
  }

  /** Holm's correction, under which the chance of any false difference among all pairs is 5%. */
  public static double[] corrected(double[] pValues) {
    List<Integer> order =
        IntStream.range(0, pValues.length)
            .boxed()
            .sorted(Comparator.comparingDouble(i -> pValues[i]))
            .toList();
    double[] corrected = new double[pValues.length];
    double highest = 0;
    for (int rank = 0; rank < pValues.length; rank++) {
      highest = Math.max(highest, Math.min(1, (pValues.length - rank) * pValues[order.get(rank)]));
      corrected[order.get(rank)] = highest;
    }
    return corrected;
  }

  public static boolean isSignificant(double pValue) {
    return pValue < PassRate.ALPHA;
  }
}
