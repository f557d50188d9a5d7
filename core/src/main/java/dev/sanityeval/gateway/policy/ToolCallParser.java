package dev.sanityeval.gateway.policy;

import dev.sanityeval.domain.trace.NormalizedToolCall;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.io.Json;
import tools.jackson.databind.node.ObjectNode;

/** Parses a tool call that the user typed in the form of a rule, such as {@code Bash:npm test}. */
public final class ToolCallParser {
  private ToolCallParser() {}

  /**
   * @throws InputException if it names no tool, or nothing for the tool to work on
   */
  public static NormalizedToolCall parse(String typed) {
    String[] parts = typed.split(":", 2);
    String name = parts[0].strip();
    String fix =
        parts.length == 2
            ? ToolKind.unknown(name)
            : "begin it with a tool, as in 'Bash:npm test' or Write:src/a.ts.";
    ToolKind tool = ToolKind.named(name).orElseThrow(() -> new InputException("CALL: " + fix));
    String subject = parts.length == 2 ? parts[1].stripLeading() : "";
    if (subject.isEmpty() && tool == ToolKind.READ) {
      subject = ".";
    } else if (subject.isEmpty() && tool != ToolKind.AGENT) {
      throw new InputException(
          "CALL: say what it works on, as in 'Bash:npm test' or Write:src/a.ts.");
    }
    ObjectNode input = Json.object();
    return switch (tool) {
      case BASH -> NormalizedToolCall.of(tool.label(), input.put("command", subject));
      case READ, WRITE -> NormalizedToolCall.of(tool.label(), input.put("path", subject));
      case FETCH -> NormalizedToolCall.of(tool.label(), input.put("url", subject));
      case AGENT -> NormalizedToolCall.of(tool.label(), input.put("role", subject));
      case TOOL -> NormalizedToolCall.of(subject, input);
    };
  }
}
