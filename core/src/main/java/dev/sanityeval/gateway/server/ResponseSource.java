package dev.sanityeval.gateway.server;

import dev.sanityeval.gateway.llm.MockModel;
import dev.sanityeval.gateway.llm.ModelRequest;
import dev.sanityeval.support.config.ProviderSettings;
import dev.sanityeval.support.io.Redactor;
import dev.sanityeval.support.process.CancelledException;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Gets one trial's answers: from a provider, or from a script. */
interface ResponseSource {
  /**
   * Returns once the headers of the response have come.
   *
   * @param caller for its headers and its query
   * @throws IOException if they never do
   */
  UpstreamResponse send(ModelRequest request, byte[] body, Caller caller) throws IOException;

  /** A script has no reason to be waited for, and costs nothing. */
  boolean isReal();

  RetryPolicy backoff(boolean failing);

  /** For a provider that quotes the key back, as error messages do. */
  Redactor redactor();

  /** The longest that an answer may make no progress. */
  Duration silence();

  /** A script or a recording, from its first turn. */
  record Scripted(MockModel mockModel, CountDownLatch trialEnded) implements ResponseSource {
    @Override
    public UpstreamResponse send(ModelRequest request, byte[] body, Caller caller)
        throws IOException {
      try {
        if (trialEnded.await(mockModel.delayBefore(request).toMillis(), TimeUnit.MILLISECONDS)) {
          throw new IOException("the trial has ended");
        }
      } catch (InterruptedException e) {
        throw CancelledException.by(e);
      }
      return UpstreamResponse.of(mockModel.answer(request));
    }

    @Override
    public boolean isReal() {
      return false;
    }

    @Override
    public RetryPolicy backoff(boolean failing) {
      return new RetryPolicy(ProviderSettings.DEFAULT_RETRIES, ProviderSettings.DEFAULT_RETRIES);
    }

    @Override
    public Redactor redactor() {
      return Redactor.NONE;
    }

    @Override
    public Duration silence() {
      return Gateway.MAX_IDLE_LENGTH;
    }
  }
}
