package dev.sanityeval.support.errors;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** The machine, not the user's input or the agent, kept something from working. */
public final class EnvironmentException extends RuntimeException {
  /** How a command failed, for a caller that words its own message. */
  public record Detail(String text, boolean timedOut) {}

  private final @Nullable Detail detail;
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
    this(kind, message, log, null);
  }

  public EnvironmentException(
      FailureKind kind, String message, String log, @Nullable Detail detail) {
    super(message);
    this.detail = detail;
    this.kind = kind;
    this.log = log;
  }

  public FailureKind kind() {
    return kind;
  }

  public @Nullable Detail detail() {
    return detail;
  }

  public String log() {
    return log;
  }

  @Override
  public String getMessage() {
    return requireNonNull(super.getMessage());
  }
}
