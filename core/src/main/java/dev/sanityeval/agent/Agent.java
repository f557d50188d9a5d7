package dev.sanityeval.agent;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.domain.task.TreePatch;
import dev.sanityeval.domain.trial.Isolation;
import dev.sanityeval.environment.toolchain.InstalledToolchain;
import dev.sanityeval.gateway.trace.TrialLogs;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.io.FileTree;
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
  AgentResult agentResult(AgentRequest request, TrialLogs logs) throws IOException;

  /**
   * What the agent's program calls itself, if it can be asked.
   *
   * @param installed of a trial, whose image may have a program of its own
   */
  default Optional<String> version(@Nullable InstalledToolchain installed) {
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
      (_, logs) -> {
        logs.log(TrialLogs.AGENT_LOG).close();
        return AgentResult.INSTANT;
      };

  /** Applies the task's own solution, and so shows that the task can be passed here. */
  Agent REFERENCE =
      (request, logs) -> {
        FileTree reference = request.content().reference();
        TreePatch patch =
            request.content().tree().isPresent()
                ? TreePatch.read(reference, "solution/")
                : new TreePatch(reference, new TreeSet<>());
        patch.applyTo(request.workspace());
        try (OutputStream log = logs.log(TrialLogs.AGENT_LOG)) {
          log.write(("Applied " + String.join(", ", patch.paths()) + "\n").getBytes(UTF_8));
        }
        return AgentResult.INSTANT;
      };
}
