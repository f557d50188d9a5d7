package dev.sanityeval.gateway.llm;

import java.time.Duration;

/** Answers one trial's requests in place of a model. */
public interface MockModel {
  /** How long to delay the response. It is called once for each request, before {@link #answer}. */
  default Duration delayBefore(ModelRequest request) {
    return Duration.ZERO;
  }

  SyntheticResponse answer(ModelRequest request);
}
