package dev.sanityeval.gateway;

import dev.sanityeval.model.ApiError;
import java.time.Duration;

/** How one call to the model ended. */
sealed interface CallEnd {
  record Answered() implements CallEnd {}

  /**
   * @param what completes a sentence whose subject is the provider
   */
  record Failed(ApiError.Kind kind, String what) implements CallEnd {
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
  record Cut(Duration silence, boolean begun) implements CallEnd {}

  /** For the log. */
  default String describe() {
    return switch (this) {
      case Answered _ -> "answered";
      case Failed failed -> "the provider " + failed.what();
      case Cut cut -> "the agent left after " + cut.silence().toSeconds() + " s of silence";
    };
  }
}
