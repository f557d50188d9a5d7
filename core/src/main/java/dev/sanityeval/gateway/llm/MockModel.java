package dev.sanityeval.gateway.llm;

import java.time.Duration;

/** Answers one trial's requests in place of a model. */
public interface MockModel {
  /**
   * How long the answer to this request is to be held back. It is asked once, before the answer.
   */
  default Duration delayBefore(ModelRequest request) {
    return Duration.ZERO;
  }

  SyntheticResponse answer(ModelRequest request);
}
