package dev.sanityeval.cluster;

import dev.sanityeval.gateway.server.Budget;
import dev.sanityeval.gateway.server.Budget.Spent;
import dev.sanityeval.support.process.CancelledException;
import java.util.Optional;

/**
 * Holds trials back while the running ones could reach a cap on cost or tokens. A worker cannot see
 * the open calls of the others, so the coordinator reserves for whole trials what one machine
 * reserves for calls.
 */
final class TrialAdmission {
  /** How many calls a trial is taken to make, until one has finished. */
  private static final int ASSUMED_CALLS = 50;

  private static final long POLL_MILLIS = 200;

  private Spent largestTrial = Spent.NOTHING;
  private Spent largestStep = Spent.NOTHING;
  private boolean anyFinished;

  /**
   * @param step what the trial has spent since its last report
   */
  synchronized void note(Spent total, Spent step, boolean finished) {
    largestTrial = largestTrial.max(total);
    largestStep = largestStep.max(step);
    anyFinished |= finished && total.tokens() > 0;
  }

  private synchronized Optional<Spent> estimate() {
    Spent assumed = anyFinished ? Spent.NOTHING : largestStep.times(ASSUMED_CALLS);
    return Optional.of(largestTrial.times(2).max(assumed)).filter(all -> all.tokens() > 0);
  }

  /**
   * Waits until there is room for one more trial.
   *
   * @return empty if a cap is reached
   */
  Optional<Budget.Reservation> await(Budget budget, Runnable checkCancelled) {
    synchronized (budget) {
      while (budget.reached().isEmpty()) {
        Optional<Spent> estimate = estimate();
        if (budget.hasRoom(estimate)) {
          return Optional.of(budget.reserve(estimate));
        }
        checkCancelled.run();
        try {
          budget.wait(POLL_MILLIS);
        } catch (InterruptedException e) {
          throw CancelledException.by(e);
        }
      }
      return Optional.empty();
    }
  }
}
