package dev.sanityeval.support.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sanityeval.testing.ManualTicker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PauseDetectorTest {
  private long monotonic = -5_000_000_000L;
  private long wall = 1_700_000_000_000L;
  private LoadSample load =
      new LoadSample(Map.of("1", 90_000_000_000L), 7, Map.of("cpu0", 90_000_000_000L));

  private static long nanos(double seconds) {
    return Math.round(seconds * 1e9);
  }

  /** All in seconds, between two readings of the clock. */
  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          # what happened                        | gap | wall | waited | faults | busy | counted | paused
          nothing                                | 0.1 | 0.1  | 0      | 0      | 0    | 0.1     | 0
          a short delay                          | 1.9 | 1.9  | 0      | 0      | 0    | 1.9     | 0
          SIGSTOP, or a frozen container         | 45  | 45   | 0      | 0      | 0    | 0.1     | 44.9
          the same while other programs work     | 45  | 45   | 0.4    | 0      | 45   | 0.1     | 44.9
          the same, and swapped out meanwhile    | 45  | 45   | 0      | 300    | 45   | 0.1     | 44.9
          a paused VM, with a thread on a core   | 45  | 45   | 45     | 0      | 0.5  | 0.1     | 44.9
          a suspended laptop                     | 0.1 | 45.1 | 0      | 0      | 0    | 0.1     | 45
          the date is set back                   | 0.1 | -45  | 0      | 0      | 0    | 0.1     | 0
          an agent loads every core              | 45  | 45   | 44     | 0      | 45   | 45      | 0
          the same during a garbage collection   | 45  | 45   | 16     | 0      | 45   | 45      | 0
          an agent makes the machine swap        | 45  | 45   | 1      | 5000   | 45   | 45      | 0
          """)
  void onlyAPauseIsLeftOut(
      String what,
      double gap,
      double wallGap,
      double waited,
      long faults,
      double busy,
      double counted,
      double paused) {
    PauseDetector clock = new PauseDetector(() -> monotonic, () -> wall, () -> load);
    clock.sampleLoad();
    long started = clock.nanos();

    monotonic += nanos(gap);
    wall += nanos(wallGap) / 1_000_000;
    load =
        new LoadSample(
            Map.of("1", nanos(90 + waited), "2", 0L), 7 + faults, Map.of("cpu0", nanos(90 + busy)));

    assertThat(clock.nanos() - started).isEqualTo(nanos(counted));
    assertThat(clock.paused()).isEqualTo(Duration.ofNanos(nanos(paused)));
    monotonic += nanos(1);
    wall += 1000;
    assertThat(clock.nanos() - started).isEqualTo(nanos(counted + 1));
  }

  @Test
  void theKernelsCountersAreRead() {
    LoadSample sample = LoadSample.take();

    assertThat(sample.wantedNanos().values()).anyMatch(nanos -> nanos > 0);
    assertThat(sample.busyNanos().get("cpu0")).isPositive();
  }

  @Test
  void aWaitThatAPauseCutShortGoesOnForTheRest() throws Exception {
    ManualTicker ticker = new ManualTicker();
    List<Long> asked = new ArrayList<>();
    Ticker.TimedWait wait =
        time -> {
          asked.add(time.toSeconds());
          ticker.advance(Duration.ofSeconds(4));
          return false;
        };

    assertThat(ticker.await(Duration.ofSeconds(10), wait)).isFalse();
    assertThatThrownBy(() ->
            Futures.within(
                Duration.ofSeconds(5),
                ticker,
                (time, unit) -> {
                  var _ = wait.upTo(Duration.of(time, unit.toChronoUnit()));
                  throw new TimeoutException();
                }))
        .isInstanceOf(TimeoutException.class);

    assertThat(asked).containsExactly(10L, 6L, 2L, 5L, 1L);
  }

  @Test
  void aFutureTimesOutOnlyOnceTheClockHasMoved() throws Exception {
    AtomicLong now = new AtomicLong();
    CountDownLatch readings = new CountDownLatch(6);
    Ticker ticker =
        () -> {
          readings.countDown();
          return now.get();
        };
    CompletableFuture<String> future =
        ticker.completeOnTimeout(new CompletableFuture<>(), "late", Duration.ofMillis(5));

    readings.await();
    assertThat(future).isNotDone();
    now.set(nanos(1));
    assertThat(future.get()).isEqualTo("late");
  }
}
