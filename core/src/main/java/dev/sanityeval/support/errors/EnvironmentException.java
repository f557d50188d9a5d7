package dev.sanityeval.support.errors;

import static java.util.Objects.requireNonNull;

/** The machine, not the user's input or the agent, kept something from working. */
public final class EnvironmentException extends RuntimeException {
  private final FailureKind kind;
  private final String log;

  public EnvironmentException(FailureKind kind, String message) {
    this(kind, message, "");
  }

  /**
   * @param kind the {@code failure.kind} of a trial that this leaves unscored
   * @param log the output of the step that failed
   */
  public EnvironmentException(FailureKind kind, String message, String log) {
    super(message);
    this.kind = kind;
    this.log = log;
  }

  public FailureKind kind() {
    return kind;
  }

  public String log() {
    return log;
  }

  @Override
  public String getMessage() {
    return requireNonNull(super.getMessage());
  }
}
