package dev.sanityeval.eval.trial;

import dev.sanityeval.domain.trial.JournalEntry;
import dev.sanityeval.gateway.server.TrialAccount;
import java.io.IOException;

/** Keeps what a try has spent where it outlives the process. A try with no model call has none. */
public interface TryRecorder {
  /**
   * @param ifCutOff the unscored entry that stands for the try if it goes no further
   */
  void record(JournalEntry ifCutOff, TrialAccount.Event event) throws IOException;
}
