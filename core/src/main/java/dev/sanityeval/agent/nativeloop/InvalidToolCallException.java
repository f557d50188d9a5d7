package dev.sanityeval.agent.nativeloop;

/** A tool call that cannot be run. Its message goes back to the model. */
final class InvalidToolCallException extends Exception {
  private static final long serialVersionUID = 1;

  InvalidToolCallException(String message) {
    super(message, null, false, false);
  }

  CommandRunner.Outcome outcome() {
    return new CommandRunner.Outcome("Error: " + getMessage(), true);
  }
}
