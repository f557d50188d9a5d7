package dev.sanityeval.gateway.llm;

import java.util.List;
import java.util.Locale;
import tools.jackson.databind.JsonNode;

/**
 * A model's whole answer.
 *
 * @param echo what stands for it in later requests, in its API's own form. Signed and encrypted
 *     reasoning is in it exactly as it came.
 */
public record Completion(String text, List<ToolCall> calls, Stop stop, List<JsonNode> echo)
    implements ChatMessage {
  /** Stands for an answer with no content, which no API takes back. */
  static final String NOTHING = "(no answer)";

  /** Why the model stopped. */
  public enum Stop {
    FINISHED,
    /** It reached its limit of output. */
    CUT_OFF,
    /** The provider could not read its tool call, and so passed none on. */
    MALFORMED_CALL,
    /** The model or the provider's filter would not go on. */
    REFUSED;

    /** From the reason as any of the APIs words it. */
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
