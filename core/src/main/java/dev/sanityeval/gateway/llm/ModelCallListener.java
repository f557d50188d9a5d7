package dev.sanityeval.gateway.llm;

import java.util.Optional;

/** Hears each call that one trial's agent makes to a model, from several threads at once. */
public interface ModelCallListener {
  CallListener asked(ModelRequest request);

  /** One call, with all its retries. */
  interface CallListener {
    /**
     * @param answer as the model gave it, whatever a policy makes of its calls; empty unless it was
     *     whole
     */
    void ended(Optional<AssistantMessage> answer);
  }
}
