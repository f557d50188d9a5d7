package dev.sanityeval.eval;

import dev.sanityeval.agent.AgentSelection;
import dev.sanityeval.agent.ResolvedAgent;
import dev.sanityeval.agent.catalog.AgentResolver;
import dev.sanityeval.eval.plan.Plan;
import dev.sanityeval.eval.trial.RunListener;
import dev.sanityeval.gateway.llm.MockScript;
import dev.sanityeval.support.errors.Problems;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Where a plan's trials run: this machine, unless a method is overridden. */
public interface ExecutionTarget extends AutoCloseable {
  ExecutionTarget LOCAL = new ExecutionTarget() {};

  /** As {@link AgentResolver#choose}, which knows this machine's agents. */
  default Optional<ResolvedAgent> choose(
      AgentResolver own,
      AgentSelection selection,
      @Nullable MockScript mock,
      Problems problems,
      Problems missing) {
    return own.choose(selection, mock, problems, missing);
  }

  /**
   * The plan as it is to run here.
   *
   * @param parallel null unless the user chose it
   */
  default Plan place(Plan plan, @Nullable Integer parallel) {
    return plan;
  }

  /**
   * @param output the plan's folder, where it is not among the usual ones
   * @throws EnvironmentException if no trial could run
   */
  default TrialExecutor openExecutor(Plan plan, @Nullable Path output, RunListener listener)
      throws IOException {
    return LocalTrialExecutor.open(plan, output == null ? List.of() : List.of(output), listener);
  }

  @Override
  default void close() {}
}
