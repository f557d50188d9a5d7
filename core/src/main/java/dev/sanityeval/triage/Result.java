package dev.sanityeval.triage;

import org.jspecify.annotations.Nullable;

/**
 * How a call ended.
 *
 * @param exit a command's exit code, where the log has it
 * @param process what polls name a command that is still {@link State#RUNNING} by
 */
record Result(State state, @Nullable Integer exit, String output, String process) {
  private static final int HEAD = 16_000;
  private static final int TAIL = 48_000;

  enum State {
    SUCCEEDED,
    FAILED,
    /** The CLI, its user or a policy did not let it run. */
    DENIED,
    /** The log has its output, and does not say how it ended. */
    UNTOLD,
    RUNNING,
    /** A person stopped it, which says nothing about the call. */
    INTERRUPTED
  }

  static Result of(State state, String output) {
    return new Result(state, null, output, "");
  }

  static Result exited(int code, String output) {
    return new Result(code == 0 ? State.SUCCEEDED : State.FAILED, code, output, "");
  }

  Result after(String earlierOutput) {
    return new Result(state, exit, ends(earlierOutput + output), process);
  }

  /** Errors stand at the start or the end of a long output. */
  static String ends(String text) {
    return text.length() <= HEAD + TAIL
        ? text
        : text.substring(0, HEAD) + "\n" + text.substring(text.length() - TAIL);
  }
}
