package dev.sanityeval.gateway.llm;

import java.util.List;

/** One message in the harness's own conversation with a model. */
public sealed interface ChatMessage permits ChatMessage.User, ChatMessage.Results, Completion {
  record User(String text) implements ChatMessage {}

  /** The result of every call in the preceding completion, in the same order. */
  record Results(List<Result> results) implements ChatMessage {}

  record Result(ToolCall call, String output, boolean failed) {}
}
