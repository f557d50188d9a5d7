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
    REFUSED;

    /** Maps the stop reason of any API. */
    static Stop of(String reason) {
      return switch (reason.toLowerCase(Locale.ROOT)) {
        case "max_tokens", "max_output_tokens", "length", "model_context_window_exceeded" ->
            CUT_OFF;
        case "malformed_function_call", "unexpected_tool_call" -> MALFORMED_CALL;
        case "refusal",
            "content_filter",
            "safety",
            "recitation",
            "blocklist",
            "prohibited_content",
            "spii" ->
            REFUSED;
        default -> FINISHED;
      };
    }
  }
}
