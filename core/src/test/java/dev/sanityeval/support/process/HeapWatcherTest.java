package dev.sanityeval.support.process;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class HeapWatcherTest {
  private static final long MIB = 1 << 20;

  private long live;
  private long garbage;
  private int collections;
  private final HeapWatcher watcher =
      new HeapWatcher(
          () -> live + garbage,
          () -> {
            garbage = 0;
            collections++;
          });

  @Test
  void leavesASmallHeapAlone() {
    live = 60 * MIB;
    garbage = 48 * MIB;
    watcher.check();
    assertThat(collections).isZero();
  }

  @Test
  void garbageStaysWithinAShareOfWhatIsInUse() {
    live = 200 * MIB;
    for (int step = 0; step < 10_000; step++) {
      garbage += MIB;
      watcher.check();
      assertThat(garbage).isLessThanOrEqualTo(live / 4 + 64 * MIB);
    }
    assertThat(collections).isLessThan(100);
  }

  @Test
  void aHeapThatOnlyGrowsIsCollectedLessAndLessOften() {
    for (live = 0; live < 8192 * MIB; live += MIB) {
      watcher.check();
    }
    assertThat(collections).isBetween(1, 20);
  }

  @Test
  void theLimitFallsAgainAfterAPeak() {
    live = 1000 * MIB;
    watcher.check();
    live = 20 * MIB;
    garbage = 1400 * MIB;
    watcher.check();
    garbage = 100 * MIB;
    watcher.check();
    assertThat(garbage).isZero();
  }
}
