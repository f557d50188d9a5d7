package dev.sanityeval.gateway.llm;

import java.time.Duration;
import java.util.Optional;

/** Observes each model call of one trial's agent. It may be called from several threads at once. */
public interface ModelCallListener {
  CallListener asked(ModelRequest request);

  /**
   * A call was held back by a cap, and is about to be asked.
   *
   * @param total the time so far in which any call of the trial was held back
   */
  void heldBack(Duration total);

  /** One call, with all its retries. */
  interface CallListener {
    /**
     * @param answer the response before any policy blocked its calls; empty if it was incomplete
     */
    void ended(Optional<AssistantMessage> answer);
  }
}
