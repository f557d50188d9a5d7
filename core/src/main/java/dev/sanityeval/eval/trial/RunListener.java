package dev.sanityeval.eval.trial;

import dev.sanityeval.domain.trial.TrialResult;
import dev.sanityeval.eval.plan.Plan;
import dev.sanityeval.gateway.policy.Approvals;
import java.nio.file.Path;
import java.util.function.BooleanSupplier;

/** Is told of a run's progress, from several threads at once. */
public interface RunListener {
  /** What a trial is busy with. */
  enum Stage {
    PREPARING,
    AGENT,
    GRADING
  }

  /**
   * Comes first, once the run has a folder that {@code --resume} would take.
   *
   * @param plan with the trials that are still to do
   * @param done how many trials an earlier process finished
   */
  default void started(Plan plan, Path folder, int done) {}

  void began(Plan.Trial trial, Stage stage);

  default void prepared(Plan.Trial trial) {}

  /** Comes only after the result is safe on the disk. */
  default void finished(Plan.Trial trial, TrialResult result) {}

  /** Asks the user whether a tool call may run. Only one question is open at a time. */
  default Approvals.Answer ask(Approvals.Request question, BooleanSupplier obsolete) {
    return Approvals.Answer.NO_TERMINAL;
  }
}
