package dev.sanityeval.grading;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.errors.FailureKind;
import dev.sanityeval.support.process.Ticker;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.function.Predicate;

/**
 * Repeats a grading that a pause of the machine may have decided. A test's own timer sees the
 * pause, so a failure does not stand. A pass stands unless it needed the time that was left out,
 * which a sandbox can use when only the harness was stopped.
 */
public record PausedGradings(Ticker ticker) {
  public static final PausedGradings SYSTEM = new PausedGradings(Ticker.SYSTEM);

  private static final int MAX_RUNS = 3;

  /** One grading, which starts from the same files each time. */
  public interface Grading<T> {
    T run() throws IOException;
  }

  /**
   * @param timeout of the grading's command
   * @param log is told of each repeat
   * @throws EnvironmentException if pauses keep spoiling it
   */
  public <T> T settle(Duration timeout, OutputStream log, Predicate<T> passed, Grading<T> grading)
      throws IOException {
    for (int run = 1; ; run++) {
      Duration pausedBefore = ticker.paused();
      long started = ticker.nanos();
      T outcome = grading.run();
      Duration pause = ticker.paused().minus(pausedBefore);
      if (pause.isZero()
          || (passed.test(outcome) && ticker.since(started).plus(pause).compareTo(timeout) <= 0)) {
        return outcome;
      }
      if (run == MAX_RUNS) {
        throw new EnvironmentException(
            FailureKind.MACHINE_PAUSED,
            "The machine was paused during each of %d runs of the tests. Keep it awake, and try again."
                .formatted(MAX_RUNS));
      }
      log.write(
          "HARNESS: the machine was paused for %d s during this run of the tests, so they run again\n"
              .formatted(pause.toSeconds())
              .getBytes(UTF_8));
    }
  }
}
