package dev.sanityeval.model;

import java.util.List;

/** One step of a conversation that the harness holds with a model. */
public sealed interface Message permits Message.User, Message.Results, Completion {
  record User(String text) implements Message {}

  /** Answers every call of the completion before it, in the same order. */
  record Results(List<Result> results) implements Message {}

  record Result(ToolCall call, String output, boolean failed) {}
}
