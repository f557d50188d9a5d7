package dev.sanityeval.gateway.llm;

import java.util.List;

/** One step of a conversation that the harness holds with a model. */
public sealed interface ChatMessage permits ChatMessage.User, ChatMessage.Results, Completion {
  record User(String text) implements ChatMessage {}

  /** Answers every call of the completion before it, in the same order. */
  record Results(List<Result> results) implements ChatMessage {}

  record Result(ToolCall call, String output, boolean failed) {}
}
