package dev.sanityeval.model;

import java.util.Optional;

/** Hears each call that one trial's agent makes to a model, from several threads at once. */
public interface Witness {
  Hearing asked(ModelRequest request);

  /** One call, with all its retries. */
  interface Hearing {
    /**
     * @param answer as the model gave it, whatever a policy makes of its calls; empty unless it was
     *     whole
     */
    void ended(Optional<Utterance> answer);
  }
}
