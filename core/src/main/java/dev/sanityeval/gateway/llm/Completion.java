package dev.sanityeval.gateway.llm;

import java.util.List;
import java.util.Locale;
import tools.jackson.databind.JsonNode;

/**
 * A model's complete response.
 *
 * @param echo the response as later requests must repeat it, in its API's format, with signed and
 *     encrypted reasoning unchanged
 */
public record Completion(String text, List<ToolCall> calls, Stop stop, List<JsonNode> echo)
    implements ChatMessage {
  /** Replaces an empty response in later requests, because every API rejects an empty message. */
  static final String NOTHING = "(no answer)";

  /** Why the model stopped. */
  public enum Stop {
    FINISHED,
    /** It reached its output token limit. */
    CUT_OFF,
    /** The provider could not parse the model's tool call, and dropped it. */
    MALFORMED_CALL,
    /** The model or the provider's filter refused to continue. */
    REFUSED,
    /** The provider paused the answer, and expects to be asked to go on. */
    PAUSED,
    /** The provider failed in the middle of the answer. */
    FAILED,
    UNKNOWN;

    /** Maps the stop reason of any API. */
    static Stop of(String reason) {
      return ProviderWordings.SHIPPED
          .stops()
          .getOrDefault(reason.toLowerCase(Locale.ROOT), UNKNOWN);
    }
  }
}
