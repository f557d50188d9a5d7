package dev.sanityeval.agent;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.problem.EnvironmentException;
import dev.sanityeval.sandbox.Isolation;
import dev.sanityeval.storage.FileTree;
import dev.sanityeval.task.Patch;
import dev.sanityeval.toolchain.Kit;
import dev.sanityeval.trace.Records;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Optional;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Something that works on tasks. Several trials may use one at the same time. */
public interface Agent {
  /**
   * Works in the assignment's workspace. When it returns, nothing of the agent is running.
   *
   * @throws EnvironmentException if the agent could not start
   */
  Work work(Assignment assignment, Records records) throws IOException;

  /**
   * What the agent's program calls itself, if it can be asked.
   *
   * @param kit of a trial, whose image may have a program of its own
   */
  default Optional<String> version(@Nullable Kit kit) {
    return Optional.empty();
  }

  /** How far a sandbox of this agent reaches. */
  default Isolation.Network network() {
    return Isolation.Network.NONE;
  }

  /** Whether a secret of the user's is handed into the sandbox. */
  default boolean hasCredentialsInside() {
    return false;
  }

  /** Does nothing, and so shows what no effort scores. */
  Agent NOOP =
      (_, records) -> {
        records.log(Records.AGENT_LOG).close();
        return Work.INSTANT;
      };

  /** Applies the task's own solution, and so shows that the task can be passed here. */
  Agent REFERENCE =
      (assignment, records) -> {
        FileTree reference = assignment.content().reference();
        Patch patch =
            assignment.content().tree().isPresent()
                ? Patch.read(reference, "solution/")
                : new Patch(reference, new TreeSet<>());
        patch.applyTo(assignment.workspace());
        try (OutputStream log = records.log(Records.AGENT_LOG)) {
          log.write(("Applied " + String.join(", ", patch.paths()) + "\n").getBytes(UTF_8));
        }
        return Work.INSTANT;
      };
}
