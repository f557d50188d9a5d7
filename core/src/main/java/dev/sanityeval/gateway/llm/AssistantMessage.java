package dev.sanityeval.gateway.llm;

import dev.sanityeval.domain.usage.Tokens;
import java.util.List;

/**
 * A complete model response, with the agent's tool names, independent of any API.
 *
 * @param number makes ids unique in the conversation
 */
public record AssistantMessage(int number, String text, List<ToolCall> calls, Tokens tokens) {
  /** A response with tool calls may omit its text. */
  boolean hasTextPart() {
    return calls.isEmpty() || !text.isEmpty();
  }
}
