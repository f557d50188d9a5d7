package dev.sanityeval.gateway;

import dev.sanityeval.config.ProviderSettings;
import dev.sanityeval.model.ModelRequest;
import dev.sanityeval.model.StandIn;
import dev.sanityeval.process.Cancelled;
import dev.sanityeval.trace.Redactor;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Gets one trial's answers: from a provider, or from a script. */
interface Source {
  /**
   * Returns once the headers of the response have come.
   *
   * @param caller for its headers and its query
   * @throws IOException if they never do
   */
  Reply send(ModelRequest request, byte[] body, Caller caller) throws IOException;

  /** A script has no reason to be waited for, and costs nothing. */
  boolean isReal();

  Backoff backoff(boolean failing);

  /** For a provider that quotes the key back, as error messages do. */
  Redactor redactor();

  /** The longest that an answer may make no progress. */
  Duration silence();

  /** A script or a recording, from its first turn. */
  record Scripted(StandIn standIn, CountDownLatch trialEnded) implements Source {
    @Override
    public Reply send(ModelRequest request, byte[] body, Caller caller) throws IOException {
      try {
        if (trialEnded.await(standIn.delayBefore(request).toMillis(), TimeUnit.MILLISECONDS)) {
          throw new IOException("the trial has ended");
        }
      } catch (InterruptedException e) {
        throw Cancelled.by(e);
      }
      return Reply.of(standIn.answer(request));
    }

    @Override
    public boolean isReal() {
      return false;
    }

    @Override
    public Backoff backoff(boolean failing) {
      return new Backoff(ProviderSettings.DEFAULT_RETRIES, ProviderSettings.DEFAULT_RETRIES);
    }

    @Override
    public Redactor redactor() {
      return Redactor.NONE;
    }

    @Override
    public Duration silence() {
      return Gateway.LONGEST_IDLE;
    }
  }
}
