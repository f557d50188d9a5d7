package dev.sanityeval.gateway.llm;

import java.time.Duration;
import tools.jackson.databind.JsonNode;

/** One response of a mock script, independent of any API. */
public sealed interface ScriptTurn {
  /** Ends the model's turn with a text. */
  record Say(String text) implements ScriptTurn {}

  /** Answers with an HTTP error, as a provider would. */
  record Fail(int status) implements ScriptTurn {}

  /** Calls a tool. */
  sealed interface Call extends ScriptTurn {}

  record ReadFile(String path) implements Call {}

  record WriteFile(String path, String content) implements Call {}

  record RunShell(String command) implements Call {}

  record EditFile(String path, String old, String replacement) implements Call {}

  /** Any tool, by the agent's own name for it. */
  record CallTool(String name, JsonNode input) implements Call {}

  /** A call whose failure is part of the script. */
  record MayFail(Call call) implements Call {}

  /** Delays the next response. */
  record Delay(Duration length) implements ScriptTurn {}
}
