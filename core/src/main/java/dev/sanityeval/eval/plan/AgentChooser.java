package dev.sanityeval.eval.plan;

import dev.sanityeval.agent.AgentSelection;
import dev.sanityeval.agent.ResolvedAgent;
import dev.sanityeval.agent.catalog.AgentResolver;
import dev.sanityeval.gateway.llm.MockScript;
import dev.sanityeval.support.errors.Problems;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Resolves an agent's name for the planner. On a cluster, the workers define the agents. */
public interface AgentChooser {
  /** As {@link AgentResolver#choose}. By default it asks this machine's resolver. */
  default Optional<ResolvedAgent> choose(
      AgentResolver local,
      AgentSelection selection,
      @Nullable MockScript mock,
      Problems problems,
      Problems missing) {
    return local.choose(selection, mock, problems, missing);
  }
}
