package dev.sanityeval.grading.cases.replay;

import dev.sanityeval.domain.trace.TraceLine;
import dev.sanityeval.domain.trial.Divergence;
import dev.sanityeval.gateway.llm.MockModel;
import java.util.List;
import java.util.Optional;

/** Mocks the model in one trial of a case, and knows how the trial should go. */
public interface MockSession extends MockModel {
  /**
   * The first point at which the trial diverged from the script or recording.
   *
   * @param calls the whole trace, in the order of its steps
   */
  Optional<Divergence> divergence(List<TraceLine> calls);
}
