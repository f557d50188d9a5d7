package dev.sanityeval.gateway.server;

import dev.sanityeval.gateway.llm.MockModel;
import dev.sanityeval.gateway.llm.ModelRequest;
import dev.sanityeval.support.config.ProviderSettings;
import dev.sanityeval.support.io.Redactor;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/**
 * Where one trial's responses come from. The defaults suit a script or a recording, and {@link
 * ProviderForwarder} overrides them.
 */
interface ResponseSource {
  /** A script or a recording. */
  static ResponseSource of(MockModel model, CountDownLatch trialEnded) {
    return (request, _, _) -> {
      if (trialEnded.await(model.delayBefore(request).toMillis(), TimeUnit.MILLISECONDS)) {
        throw new IOException("the trial has ended");
      }
      return UpstreamResponse.of(model.answer(request));
    };
  }

  /**
   * Returns once the response headers have arrived.
   *
   * @param caller supplies the headers and the query of the request
   * @throws IOException if no response arrives
   */
  UpstreamResponse send(ModelRequest request, byte[] body, Caller caller)
      throws IOException, InterruptedException;

  /** False for a source that costs nothing and is retried without a delay. */
  default boolean isReal() {
    return false;
  }

  default RetryPolicy retryPolicy(boolean lastCallFailed) {
    return new RetryPolicy(ProviderSettings.DEFAULT_RETRIES, true, false);
  }

  /** Removes the API key from responses, because error messages sometimes quote it. */
  default Redactor redactor() {
    return Redactor.NONE;
  }

  /** How long a response may go without a new event. */
  default Duration idleTimeout() {
    return Gateway.IDLE_TIMEOUT;
  }
}
