package dev.sanityeval.agent;

import dev.sanityeval.domain.trial.Isolation;
import dev.sanityeval.gateway.trace.TrialLogs;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Optional;

/** Something that works on tasks. Several trials may use one at the same time. */
public interface Agent {
  /** What a prompt says where the agent has a network. */
  String ONLINE_NOTE = "Nobody can answer questions.";

  /** What a prompt says where it has none. The sentence may go on. */
  String OFFLINE_NOTE = "Nobody can answer questions, and the internet is not available";

  /**
   * Opens a session in the request's workspace, and hands it to the driver. When this returns, no
   * process of the agent is running.
   *
   * @throws EnvironmentException if the agent could not start
   */
  AgentResult run(AgentRequest request, TrialLogs logs, AgentSession.Driver driver)
      throws IOException;

  /** The first prompt of a task, with whatever this agent's settings add to it. */
  default String prompt(StagedTask task) {
    return task.prompt().apply(OFFLINE_NOTE + ".");
  }

  /**
   * The version that the agent's program reports, if any.
   *
   * @param imageKey of a trial, whose image may have a program of its own
   */
  default Optional<String> version(String imageKey) {
    return Optional.empty();
  }

  /** The network access of this agent's sandboxes. */
  default Isolation.Network network() {
    return Isolation.Network.NONE;
  }

  /** Whether a secret of the user's is passed into the sandbox. */
  default boolean hasCredentialsInside() {
    return false;
  }

  /** Does nothing, and so shows what no effort scores. */
  Agent NOOP =
      (_, logs, _) -> {
        logs.log(TrialLogs.AGENT_LOG).close();
        return AgentResult.withoutModel(StagedTask.Reference.INSTANT);
      };

  /** Applies the task's own solution, and so shows that the task can be passed here. */
  Agent REFERENCE =
      (request, logs, _) -> {
        try (OutputStream log = logs.log(TrialLogs.AGENT_LOG)) {
          return AgentResult.withoutModel(request.task().reference().apply(log));
        }
      };
}
