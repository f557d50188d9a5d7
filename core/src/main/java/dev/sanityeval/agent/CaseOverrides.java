package dev.sanityeval.agent;

import dev.sanityeval.gateway.llm.MockModel;
import dev.sanityeval.gateway.llm.ModelCallListener;
import java.util.Optional;

/**
 * How a case changes an agent's calls to its model.
 *
 * @param mockModel answers in place of the provider; empty in live mode
 */
public record CaseOverrides(Optional<MockModel> mockModel, ModelCallListener callListener) {}
