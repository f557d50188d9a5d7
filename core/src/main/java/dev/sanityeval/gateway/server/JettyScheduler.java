package dev.sanityeval.gateway.server;

import dev.sanityeval.support.process.Ticker;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.eclipse.jetty.io.Connection;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.io.IdleTimeout;
import org.eclipse.jetty.util.thread.ScheduledExecutorScheduler;
import org.jspecify.annotations.Nullable;

/**
 * Runs Jetty's timeouts on a {@link Ticker}, so that none ends because of a pause. Jetty measures
 * idleness by a clock of its own, so after a pause each connection's idle time starts anew.
 */
final class JettyScheduler extends ScheduledExecutorScheduler implements Connection.Listener {
  private final Ticker ticker;
  private final Set<EndPoint> endPoints = ConcurrentHashMap.newKeySet();
  private Duration pausedBefore;

  JettyScheduler(Ticker ticker) {
    super("gateway-timeouts", true);
    this.ticker = ticker;
    pausedBefore = ticker.paused();
  }

  @Override
  public void onOpened(Connection connection) {
    // Not in onClosed: a tunnel closes its first connection, and keeps the end point.
    endPoints.removeIf(endPoint -> !endPoint.isOpen());
    endPoints.add(connection.getEndPoint());
  }

  @Override
  public Task schedule(Runnable task, long delay, TimeUnit unit) {
    Timeout timeout = new Timeout(task, Duration.ofNanos(unit.toNanos(delay)));
    timeout.checkIn(timeout.delay);
    return timeout;
  }

  private synchronized void restartIdleTimesAfterPause() {
    Duration paused = ticker.paused();
    if (!paused.equals(pausedBefore)) {
      pausedBefore = paused;
      for (EndPoint endPoint : endPoints) {
        if (endPoint instanceof IdleTimeout idle) {
          idle.notIdle();
        }
      }
    }
  }

  private final class Timeout implements Task {
    private final long started = ticker.nanos();
    private final AtomicBoolean over = new AtomicBoolean();
    private final Runnable task;
    private final Duration delay;
    private @Nullable Task next;

    Timeout(Runnable task, Duration delay) {
      this.task = task;
      this.delay = delay;
    }

    synchronized void checkIn(Duration time) {
      if (!over.get()) {
        next = JettyScheduler.super.schedule(this::check, time.toNanos(), TimeUnit.NANOSECONDS);
      }
    }

    private void check() {
      restartIdleTimesAfterPause();
      Duration left = delay.minus(ticker.since(started));
      if (left.isPositive()) {
        checkIn(left);
      } else if (over.compareAndSet(false, true)) {
        task.run();
      }
    }

    @Override
    public synchronized boolean cancel() {
      if (next != null) {
        next.cancel();
      }
      return over.compareAndSet(false, true);
    }
  }
}
