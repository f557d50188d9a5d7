package dev.sanityeval.gateway.llm;

import dev.sanityeval.domain.usage.Tokens;
import java.util.List;

/**
 * One whole answer of a model, in the agent's tool names and in no protocol's terms.
 *
 * @param number makes ids unique in the conversation
 */
public record AssistantMessage(int number, String text, List<ToolCall> calls, Tokens tokens) {
  /** An answer that calls tools need have no text. */
  boolean speaks() {
    return calls.isEmpty() || !text.isEmpty();
  }
}
