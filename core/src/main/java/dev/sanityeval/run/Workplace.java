package dev.sanityeval.run;

import dev.sanityeval.agent.Choice;
import dev.sanityeval.agent.Contestant;
import dev.sanityeval.agent.Contestants;
import dev.sanityeval.model.Script;
import dev.sanityeval.problem.Problems;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Where a plan's trials run: this machine, unless a method is overridden. */
public interface Workplace extends AutoCloseable {
  Workplace HERE = new Workplace() {};

  /** As {@link Contestants#choose}, which knows this machine's agents. */
  default Optional<Contestant> choose(
      Contestants own, Choice choice, @Nullable Script mock, Problems problems, Problems lacks) {
    return own.choose(choice, mock, problems, lacks);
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
  default Crew hire(Plan plan, @Nullable Path output, RunListener listener) throws IOException {
    return LocalCrew.open(plan, output == null ? List.of() : List.of(output), listener);
  }

  @Override
  default void close() {}
}
