package dev.sanityeval.results.toolerrors;

import org.jspecify.annotations.Nullable;

/**
 * How a call ended.
 *
 * @param exit a command's exit code, where the log has it
 * @param process the id by which later calls poll a command that is still {@link State#RUNNING}
 */
public record LoggedResult(State state, @Nullable Integer exit, String output, String process) {
  private static final int HEAD = 16_000;
  private static final int TAIL = 48_000;

  public enum State {
    SUCCEEDED,
    FAILED,
    /** The CLI, its user or a policy did not let it run. */
    DENIED,
    /** The log has its output, and does not say how it ended. */
    UNKNOWN,
    RUNNING,
    /** A person stopped it, which says nothing about the call. */
    INTERRUPTED
  }

  public static LoggedResult of(State state, String output) {
    return new LoggedResult(state, null, output, "");
  }

  public static LoggedResult exited(int code, String output) {
    return new LoggedResult(code == 0 ? State.SUCCEEDED : State.FAILED, code, output, "");
  }

  public LoggedResult after(String earlierOutput) {
    return new LoggedResult(state, exit, headAndTail(earlierOutput + output), process);
  }

  /** Keeps the start and the end of a long output, which is where errors appear. */
  public static String headAndTail(String text) {
    return text.length() <= HEAD + TAIL
        ? text
        : text.substring(0, HEAD) + "\n" + text.substring(text.length() - TAIL);
  }
}
