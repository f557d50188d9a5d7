package dev.sanityeval.support.statistics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Agents whose true rates are known, on tasks of which some are easy and some hard. */
class SimulationTest {
  private static final int ROUNDS = 3000;

  /** Three standard errors of a share near 5% or 95%. */
  private static final double SLACK = 3 * Math.sqrt(0.05 * 0.95 / ROUNDS);

  private final Random random = new Random(26);

  /** An agent of this skill passes a task with chance u^skill, so its true rate is 1/(skill+1). */
  private List<TaskTally> play(double[] tasks, double skill, int repeats) {
    return DoubleStream.of(tasks)
        .mapToObj(ease ->
            new TaskTally(
                (int) random.doubles(repeats).filter(draw -> draw < Math.pow(ease, skill)).count(),
                repeats))
        .toList();
  }

  private double share(int tasks, Predicate<double[]> event) {
    return IntStream.range(0, ROUNDS)
            .filter(_ -> event.test(random.doubles(tasks).toArray()))
            .count()
        / (double) ROUNDS;
  }

  private static boolean covers(List<Double> interval, double truth) {
    return interval.getFirst() <= 100 * truth && 100 * truth <= interval.getLast();
  }

  @ParameterizedTest
  @Tag("slow")
  @CsvSource({"26, 1, 2", "26, 5, 2", "12, 3, 2", "100, 1, 2", "26, 5, 4", "400, 3, 2"})
  void identicalAgentsAreCalledDifferentAtMostOneTimeInTwenty(int tasks, int repeats, int agents) {
    double alarms =
        share(
            tasks,
            set -> {
              List<List<TaskTally>> all =
                  Stream.generate(() -> play(set, 1, repeats)).limit(agents).toList();
              double[] pValues =
                  IntStream.range(0, agents)
                      .boxed()
                      .flatMapToDouble(a ->
                          IntStream.range(0, a)
                              .mapToDouble(b -> PairedTest.of(all.get(a), all.get(b)).pValue()))
                      .toArray();
              return DoubleStream.of(PairedTest.corrected(pValues))
                  .anyMatch(PairedTest::isSignificant);
            });
    System.out.printf(
        "%d tasks, %d repeats, %d agents: false alarms %.3f%n", tasks, repeats, agents, alarms);
    assertThat(alarms).isLessThanOrEqualTo(0.05 + SLACK).isPositive();
  }

  @ParameterizedTest
  @CsvSource({"26, 1, 1", "26, 5, 1", "12, 3, 1", "26, 5, 0.2", "100, 3, 4"})
  void intervalsCoverTheTruthAboutNineteenTimesInTwenty(int tasks, int repeats, double skill) {
    double truth = 1 / (skill + 1);
    List<Double> coverage =
        List.of(
            share(
                tasks,
                set ->
                    covers(PassRate.of(play(set, skill, repeats)).orElseThrow().interval(), truth)),
            share(
                tasks,
                set ->
                    covers(
                        PassRate.ofAll(play(set, skill, repeats + 1), 2).orElseThrow().interval(),
                        1 / (2 * skill + 1))),
            share(
                tasks,
                set ->
                    covers(
                        PairedTest.of(play(set, 2, repeats), play(set, skill, repeats)).interval(),
                        truth - 1.0 / 3)));
    System.out.printf(
        "%d tasks, %d repeats, rate %.2f: coverage %s%n", tasks, repeats, truth, coverage);
    // Counts are whole, so coverage varies with the rate. Wilson's is 92.4% for 26 tasks at one
    // half.
    assertThat(coverage).allSatisfy(share -> assertThat(share).isBetween(0.924 - SLACK, 0.985));
    assertThat(coverage.stream().mapToDouble(share -> share).average().orElseThrow())
        .isBetween(0.94, 0.98);
  }

  @ParameterizedTest
  @CsvSource({"12, 5", "12, 10", "26, 5", "26, 10"})
  void theyAlsoCoverAStrongAgentThatCannotDoAFewTasksAtAll(int tasks, int repeats) {
    double coverage =
        share(
            tasks,
            set ->
                covers(
                    PassRate.of(
                            play(
                                DoubleStream.of(set).map(ease -> ease < 0.1 ? 0 : 0.97).toArray(),
                                1,
                                repeats))
                        .orElseThrow()
                        .interval(),
                    0.9 * 0.97));
    System.out.printf(
        "%d tasks, %d repeats, strong agent: coverage %.3f%n", tasks, repeats, coverage);
    assertThat(coverage).isBetween(0.95 - SLACK, 0.99);
  }

  @Test
  void aRealGapIsFoundMoreOftenWithRepeats() {
    double once =
        share(
            26,
            set ->
                PairedTest.isSignificant(
                    PairedTest.of(play(set, 1, 1), play(set, 3.0 / 7, 1)).pValue()));
    double often =
        share(
            26,
            set ->
                PairedTest.isSignificant(
                    PairedTest.of(play(set, 1, 5), play(set, 3.0 / 7, 5)).pValue()));
    System.out.printf("50%% against 70%%: found %.3f once, %.3f with five repeats%n", once, often);
    assertThat(often).isGreaterThan(0.8).isGreaterThan(2 * once);
  }

  @Test
  void repeatsThatAlwaysAgreeAddNoCertainty() {
    List<TaskTally> tasks =
        IntStream.range(0, 26).mapToObj(i -> new TaskTally(i % 2 * 10, 10)).toList();
    assertThat(PassRate.of(tasks).orElseThrow().interval().stream().map(Math::round))
        .containsExactly(32L, 68L);
  }

  @Test
  void theSignFlipTestAndTheCorrectionMatchACountByHand() {
    // Of the 8 ways to sign 1, 1 and 1/2, two reach 2 1/2.
    List<TaskTally> none = Collections.nCopies(3, new TaskTally(0, 2));
    assertThat(
            PairedTest.of(
                    none, List.of(new TaskTally(2, 2), new TaskTally(2, 2), new TaskTally(1, 2)))
                .pValue())
        .isEqualTo(0.25);
    assertThat(PairedTest.corrected(new double[] {0.04, 0.01, 0.03}))
        .containsExactly(new double[] {0.06, 0.03, 0.06}, within(1e-12));
  }
}
