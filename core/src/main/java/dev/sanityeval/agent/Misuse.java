package dev.sanityeval.agent;

/** A tool call that cannot be carried out. Its message goes back to the model. */
final class Misuse extends Exception {
  private static final long serialVersionUID = 1;

  Misuse(String message) {
    super(message, null, false, false);
  }

  ToolBench.Outcome outcome() {
    return new ToolBench.Outcome("Error: " + getMessage(), true);
  }
}
