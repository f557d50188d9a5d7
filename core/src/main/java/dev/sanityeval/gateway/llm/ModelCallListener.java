package dev.sanityeval.gateway.llm;

import java.util.Optional;

/** Observes each model call of one trial's agent. It may be called from several threads at once. */
public interface ModelCallListener {
  CallListener asked(ModelRequest request);

  /** One call, with all its retries. */
  interface CallListener {
    /**
     * @param answer the response before any policy blocked its calls; empty if it was incomplete
     */
    void ended(Optional<AssistantMessage> answer);
  }
}
