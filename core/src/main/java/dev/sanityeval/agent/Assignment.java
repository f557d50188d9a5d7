package dev.sanityeval.agent;

import dev.sanityeval.config.Caps;
import dev.sanityeval.gateway.Budget;
import dev.sanityeval.gateway.Terms;
import dev.sanityeval.policy.Warden;
import dev.sanityeval.sandbox.Sandbox;
import dev.sanityeval.task.TaskContent;
import dev.sanityeval.toolchain.Kit;
import dev.sanityeval.trace.Habits;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * One task, staged for one agent.
 *
 * @param timeout for each attempt
 * @param legacy whether the hidden tests are in the workspace
 * @param warden decides the agent's tool calls
 * @param caps for all attempts together
 * @param budget the whole run's
 * @param scene empty unless the task is a case
 */
public record Assignment(
    TaskContent content,
    Kit kit,
    Path workspace,
    Duration timeout,
    boolean legacy,
    int attempts,
    Examiner examiner,
    Warden warden,
    Caps caps,
    Budget budget,
    Optional<Scene> scene) {
  /** Looks at the workspace between two attempts, while nothing of the agent is running. */
  public interface Examiner {
    /**
     * @param attempt the number of the one that has ended
     * @return what the agent is to be told; empty if there is no call for another attempt
     */
    Optional<String> examine(int attempt) throws IOException;
  }

  Habits habits(Sandbox sandbox) {
    return new Habits(
        content.task().validation().command(),
        List.of(sandbox.locate(Sandbox.WORKSPACE), sandbox.locate(Sandbox.TMP), "/dev"));
  }

  /** The agent's own terms, as this trial changes them. */
  Terms adapt(Terms terms) {
    return scene.map(set -> terms.observed(set.witness(), set.standIn())).orElse(terms);
  }
}
