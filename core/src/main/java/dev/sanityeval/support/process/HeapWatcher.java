package dev.sanityeval.support.process;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;

/**
 * Keeps the heap near the size of what is in use. JDK 25's serial collector does not collect the
 * old generation until the heap is at its maximum, a quarter of the machine's memory. Until then,
 * all that outlives a few young collections stays, such as the request of a slow model call.
 */
public final class HeapWatcher {
  private static final Duration PERIOD = Duration.ofMillis(100);

  /** More than the young generation, whose garbage needs no full collection. */
  private static final long HEADROOM_BYTES = 64 << 20;

  private final LongSupplier usedBytes;
  private final Runnable collect;
  private long limit = 2 * HEADROOM_BYTES;

  HeapWatcher(LongSupplier usedBytes, Runnable collect) {
    this.usedBytes = usedBytes;
    this.collect = collect;
  }

  /** Watches this JVM's heap until it exits. */
  public static void start() {
    Runtime runtime = Runtime.getRuntime();
    HeapWatcher watcher =
        new HeapWatcher(() -> runtime.totalMemory() - runtime.freeMemory(), runtime::gc);
    Thread.ofPlatform()
        .name("heap")
        .daemon()
        .start(() -> {
          while (true) {
            LockSupport.parkNanos(PERIOD.toNanos());
            watcher.check();
          }
        });
  }

  /** The limit grows with what is in use, so collections cost a fixed time per byte of garbage. */
  void check() {
    if (usedBytes.getAsLong() > limit) {
      collect.run();
      limit = usedBytes.getAsLong() / 4 * 5 + HEADROOM_BYTES;
    }
  }
}
