package dev.sanityeval.support.process;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/**
 * A clock that leaves out the time in which this process could not run: a paused virtual machine or
 * container, or SIGSTOP.
 *
 * <p>A thread reads it ten times a second, so a gap between two readings is a pause, unless the
 * process was only waiting for a busy machine. Nothing that happens in a sandbox is taken as
 * evidence of a pause. Every reading checks for a gap, so no thread sees a pause counted, whichever
 * wakes first.
 */
final class PauseDetector {
  static final Duration INTERVAL = Duration.ofMillis(100);
  static final Duration MIN_PAUSE = Duration.ofSeconds(2);
  private static final int READINGS_PER_SAMPLE = 5;

  private final LongSupplier monotonicNanos;
  private final LongSupplier wallMillis;
  private final Supplier<LoadSample> load;
  private volatile LoadSample sample = LoadSample.NONE;
  private long lastNanos;
  private long lastMillis;
  private long leftOut;
  private long suspended;

  PauseDetector(LongSupplier monotonicNanos, LongSupplier wallMillis, Supplier<LoadSample> load) {
    this.monotonicNanos = monotonicNanos;
    this.wallMillis = wallMillis;
    this.load = load;
    lastNanos = monotonicNanos.getAsLong();
    lastMillis = wallMillis.getAsLong();
  }

  static PauseDetector ofThisProcess() {
    var clock = new PauseDetector(System::nanoTime, System::currentTimeMillis, LoadSample::take);
    Thread.ofPlatform().name("clock").daemon().start(clock::keepReading);
    return clock;
  }

  private void keepReading() {
    for (long reading = 0; ; reading++) {
      LockSupport.parkNanos(INTERVAL.toNanos());
      var _ = nanos();
      if (reading % READINGS_PER_SAMPLE == 0) {
        sampleLoad();
      }
    }
  }

  void sampleLoad() {
    LoadSample next = load.get();
    // A gap that fell into the sampling is judged against the sample before it.
    var _ = nanos();
    sample = next;
  }

  synchronized long nanos() {
    long now = monotonicNanos.getAsLong();
    long millis = wallMillis.getAsLong();
    long gap = now - lastNanos;
    // The monotonic clock leaves out a suspend by itself, but a test's own timer may not.
    long skipped = TimeUnit.MILLISECONDS.toNanos(millis - lastMillis) - gap;
    lastNanos = now;
    lastMillis = millis;
    if (skipped >= MIN_PAUSE.toNanos()) {
      suspended += skipped;
    }
    if (gap >= MIN_PAUSE.toNanos() && !load.get().explains(Duration.ofNanos(gap), sample)) {
      leftOut += gap - INTERVAL.toNanos();
    }
    return now - leftOut;
  }

  synchronized Duration paused() {
    var _ = nanos();
    return Duration.ofNanos(leftOut + suspended);
  }
}
