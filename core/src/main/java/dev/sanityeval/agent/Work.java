package dev.sanityeval.agent;

import dev.sanityeval.gateway.Fault;
import dev.sanityeval.gateway.Traffic;
import dev.sanityeval.sandbox.Exit;
import java.time.Duration;
import java.util.Optional;

/**
 * How an agent's turn went, whatever it left behind.
 *
 * @param exit of the last attempt
 * @param elapsed in all attempts
 * @param modelHadASay whether the gateway saw a model answer, or else the CLI reported that one did
 * @param fault what went wrong with the last call to the model
 * @param recap only the native agent has one
 */
public record Work(
    Exit exit,
    int attempts,
    Duration elapsed,
    Traffic traffic,
    boolean modelHadASay,
    Optional<Fault> fault,
    Optional<Recap> recap) {
  static final Work INSTANT = of(new Exit(Exit.Ending.EXITED, 0, Duration.ZERO));

  /** One command, with no model behind it. */
  public static Work of(Exit exit) {
    return new Work(
        exit, 1, exit.elapsed(), Traffic.NONE, false, Optional.empty(), Optional.empty());
  }

  /** Whether the gateway saw its calls. If not, a fault is the CLI's own word. */
  public boolean metered() {
    return traffic.account() != null;
  }
}
