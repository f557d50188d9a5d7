package dev.sanityeval.gateway.server;

import dev.sanityeval.gateway.llm.ApiError;
import java.time.Duration;

/** How one call to the model ended. */
sealed interface CallOutcome {
  record Answered() implements CallOutcome {}

  /**
   * @param what completes a sentence whose subject is the provider
   */
  record Failed(ApiError.Kind kind, String what) implements CallOutcome {
    static Failed of(ApiError.Kind kind, String what, ApiError error) {
      return new Failed(kind, error.message().isEmpty() ? what : what + ": " + error.message());
    }
  }

  /**
   * The agent hung up, or its trial ended.
   *
   * @param silence since the provider last sent anything
   * @param begun whether a successful answer had begun
   */
  record Interrupted(Duration silence, boolean begun) implements CallOutcome {}

  /** For the log. */
  default String describe() {
    return switch (this) {
      case Answered _ -> "answered";
      case Failed failed -> "the provider " + failed.what();
      case Interrupted cut -> "the agent left after " + cut.silence().toSeconds() + " s of silence";
    };
  }
}
