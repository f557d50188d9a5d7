package dev.sanityeval.replay;

import dev.sanityeval.cases.Departure;
import dev.sanityeval.cases.JudgeRuling;
import dev.sanityeval.model.StandIn;
import dev.sanityeval.trace.TraceLine;
import java.util.List;
import java.util.Optional;

/** Stands in for the model in one trial of a case, and knows how the trial should go. */
public interface Rehearsal extends StandIn {
  /**
   * The first point at which it went otherwise.
   *
   * @param calls the whole trace, in the order of its steps
   */
  Optional<Departure> departure(List<TraceLine> calls);

  /** The judge's rulings that it has. */
  List<JudgeRuling> rulings();
}
