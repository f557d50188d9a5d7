package dev.sanityeval.agent;

import dev.sanityeval.model.StandIn;
import dev.sanityeval.model.Witness;
import java.util.Optional;

/**
 * What a case puts in place of a task's statement and of the run's model.
 *
 * @param prompt all that the agent is told
 * @param standIn empty in live mode
 */
public record Scene(String prompt, Optional<StandIn> standIn, Witness witness) {}
