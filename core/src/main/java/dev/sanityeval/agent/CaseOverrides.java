package dev.sanityeval.agent;

import dev.sanityeval.gateway.llm.MockModel;
import dev.sanityeval.gateway.llm.ModelCallListener;
import java.util.Optional;

/**
 * What a case puts in place of a task's statement and of the run's model.
 *
 * @param prompt all that the agent is told
 * @param mockModel empty in live mode
 */
public record CaseOverrides(
    String prompt, Optional<MockModel> mockModel, ModelCallListener callListener) {}
