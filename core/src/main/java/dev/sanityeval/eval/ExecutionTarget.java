package dev.sanityeval.eval;

import dev.sanityeval.eval.plan.AgentChooser;
import dev.sanityeval.eval.plan.Plan;
import dev.sanityeval.eval.trial.RunListener;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where a plan's trials run: this machine, unless a method is overridden. */
public interface ExecutionTarget extends AgentChooser, AutoCloseable {
  ExecutionTarget LOCAL = new ExecutionTarget() {};

  /**
   * Adapts the plan to this target.
   *
   * @param parallel null unless the user chose it
   */
  default Plan place(Plan plan, @Nullable Integer parallel) {
    return plan;
  }

  /**
   * @param output the plan's folder, if the user named one
   * @throws EnvironmentException if no trial could run
   */
  default TrialExecutor openExecutor(Plan plan, @Nullable Path output, RunListener listener)
      throws IOException {
    return LocalTrialExecutor.open(plan, output == null ? List.of() : List.of(output), listener);
  }

  @Override
  default void close() {}
}
