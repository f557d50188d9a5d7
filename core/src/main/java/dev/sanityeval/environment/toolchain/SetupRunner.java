package dev.sanityeval.environment.toolchain;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.environment.sandbox.Invocation;
import dev.sanityeval.environment.sandbox.Sandbox;
import dev.sanityeval.support.config.Secrets;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.errors.FailureKind;
import dev.sanityeval.support.io.CappedLog;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;

/** Runs the commands that prepare a toolchain or a task, whose failure is never an agent's. */
final class SetupRunner {
  static final Duration TIMEOUT = Duration.ofMinutes(30);

  private SetupRunner() {}

  /**
   * @param what the subject of a sentence about the command
   * @return what the command printed
   * @throws EnvironmentException unless it succeeds
   */
  static String run(Sandbox sandbox, Invocation invocation, FailureKind kind, String what)
      throws IOException {
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    ExitStatus exit;
    try (CappedLog log = CappedLog.excerpt(printed)) {
      exit = sandbox.run(invocation, log);
    }
    String output = Secrets.withoutLogins(printed.toString(UTF_8));
    if (!exit.succeeded()) {
      throw new EnvironmentException(kind, what + " " + exit.describe() + ".", output);
    }
    return output;
  }
}
